-- Batches of answers or outputs: a matrix, or a list for a loss on Lua values.
local core = require "pacile.core"

local answers = {}

-- Cells in the widest matrix of one block of rows.
local BLOCK_CELLS = 1 << 21

---@param batch pacile.Answers
---@return integer
function answers.count(batch)
  return type(batch) == "table" and #batch or (batch:shape())
end

---@param batch any
---@param first integer
---@param last integer
---@return any
function answers.slice(batch, first, last)
  if first == 1 and last == answers.count(batch) then
    return batch
  end
  return type(batch) == "table" and table.move(batch, first, last, 1, {}) or core.matrix.slice(batch, first, last)
end

---@param parts any[] batches of one kind
---@return any
function answers.stack(parts)
  if type(parts[1]) ~= "table" then
    return core.matrix.stack(parts)
  end
  local all = {}
  for _, part in ipairs(parts) do
    table.move(part, 1, #part, #all + 1, all)
  end
  return all
end

---Calls `each(first, last)` on blocks of rows, so that wide intermediate matrices stay small, and stacks the results.
---@param rows integer at least 1
---@param width integer of the widest matrix that `each` makes
---@param each fun(first: integer, last: integer): any
---@return any
function answers.in_blocks(rows, width, each)
  local size, parts = math.max(1, BLOCK_CELLS // math.max(width, 1)), {}
  for first = 1, rows, size do
    parts[#parts + 1] = each(first, math.min(first + size - 1, rows))
  end
  return #parts == 1 and parts[1] or answers.stack(parts)
end

return answers
