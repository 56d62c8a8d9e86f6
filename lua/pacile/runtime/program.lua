-- Runs an exported model's operations. The first row is the raw one, and each operation makes the next from one or
-- two earlier ones. It gets a table of its own to write in, which an earlier call has left at its full size.
local fail = require "pacile.runtime.fail"
local vector = require "pacile.runtime.math.vector"

local function checked_copy(row)
  local scores = {}
  for index = 1, #row do
    if row[index] - row[index] ~= 0 then
      fail.with("a row is too large for the model: its scores are not finite")
    end
    scores[index] = row[index]
  end
  return scores
end

local function new_workspace(count)
  local workspace = { rows = {} }
  for place = 1, count do
    workspace[place] = {}
  end
  return workspace
end

return function(program)
  local operations, inputs, others, idle = program.operations, program.inputs, program.others, {}
  return function(raw)
    -- A host may interrupt one call with another. These two functions of `table` can't be interrupted.
    local workspace = table.remove(idle) or new_workspace(#operations)
    local rows = workspace.rows
    rows[1] = raw.x
    for place = 1, #operations do
      rows[place + 1] = operations[place](rows[inputs[place]], workspace[place], rows[others[place]], raw)
    end
    local last = rows[#operations + 1]
    local scores = program.gives_numbers and checked_copy(vector.dense(last)) or last
    table.insert(idle, workspace)
    return scores
  end
end
