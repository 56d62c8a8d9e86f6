-- A user's loss can't be saved, so a model keeps what it did on a few of the training answers.
local catch = require "pacile.support.catch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local plain_values = require "pacile.support.plain_values"
local scripted = require "pacile.loss.scripted"

---A loss that needs rows as well as answers picks and runs its own probes.
---@class pacile.LossDefinition
---@field probe? { pick: (fun(y: any[], raw?: pacile.Raw): table[]), run: fun(rows: any): boolean, any, any }

local probes = {}

local MOST_ANSWERS = 24
local ROWS_SEARCHED = 1000
local MIXTURES = 24
-- Another machine's math library may round differently.
local TOLERANCE = 1e-12

---Distinct training answers as they are saved: a candidate's index, which keeps its identity, or plain data.
---@param definition pacile.LossDefinition
---@param y pacile.Answers
---@return any[]
local function pick_answers(definition, y)
  if core.matrix.is_matrix(y) then
    y = core.matrix.slice(y, 1, math.min(y:shape(), ROWS_SEARCHED))
  end
  local answers, index_of = scripted.list_of(y, "y"), {}
  for index, candidate in ipairs(definition.candidates or {}) do
    if type(candidate) ~= "number" then
      index_of[candidate] = index
    end
  end
  local picked, met = {}, {}
  for row = 1, math.min(#answers, ROWS_SEARCHED) do
    local saved = index_of[answers[row]] or plain_values.write(answers[row])
    local key = type(saved) == "table" and plain_values.fingerprint(answers[row]) or saved
    if key and not met[key] then
      met[key], picked[#picked + 1] = true, saved
      if #picked == MOST_ANSWERS then
        break
      end
    end
  end
  return picked
end

---@param definition pacile.LossDefinition
---@param saved any[]
---@return any[]? answers nil if one of them can't be rebuilt
local function rebuild_answers(definition, saved)
  local answers = {}
  for index, item in ipairs(saved) do
    if type(item) == "number" then
      answers[index] = (definition.candidates or {})[item]
    else
      answers[index] = plain_values.read(item)
    end
    if answers[index] == nil then
      return nil
    end
  end
  return answers
end

---The rows, then seeded mixtures of pairs of them. Lua's arithmetic, unlike BLAS's, has the same bits everywhere.
---@param rows number[][]
---@return pacile.Matrix
local function with_mixtures(rows)
  local rng, scores = core.rng.new(1), table.move(rows, 1, #rows, 1, {})
  for _ = 1, MIXTURES do
    local first, second, share, mixture = rows[rng:integer(1, #rows)], rows[rng:integer(1, #rows)], rng:uniform(), {}
    for column, cell in ipairs(first) do
      mixture[column] = share * cell + (1 - share) * second[column]
    end
    scores[#scores + 1] = mixture
  end
  return core.matrix.new(scores)
end

---Embeds the answers, decodes them and mixtures of them, and takes each output's loss on each answer.
---@param definition pacile.LossDefinition
---@param answers any[]
---@return number[][] numbers
---@return string[] outputs
local function run(definition, answers)
  local numbers, outputs = definition.embed(answers):to_table(), {}
  local decoded = definition.decode(with_mixtures(numbers)) --[[@as any[] ]]
  for index = 1, #decoded do
    local repeated = {}
    for row = 1, #answers do
      repeated[row] = decoded[index]
    end
    numbers[#numbers + 1] = definition.values(repeated, answers):column(1)
    outputs[index] = plain_values.fingerprint(decoded[index])
  end
  for _, candidate in ipairs(definition.candidates or {}) do
    outputs[#outputs + 1] = plain_values.fingerprint(candidate)
  end
  return numbers, outputs
end

---@param definition pacile.LossDefinition
---@param y pacile.Answers
---@param raw? pacile.Raw
---@return table record
function probes.record(definition, y, raw)
  if definition.probe then
    local rows = definition.probe.pick(y, raw)
    local ran, numbers, outputs = definition.probe.run(rows)
    return ran and rows[1] and { rows = rows, numbers = numbers, outputs = outputs } or { rows = rows }
  end
  local record = { answers = pick_answers(definition, y) }
  local answers = rebuild_answers(definition, record.answers)
  if answers and #answers > 0 then
    -- Copies of the answers may not suit a loss that looks its tables up by identity. Fitting goes on regardless.
    local ran, numbers, outputs = catch(run, definition, answers)
    if ran then
      record.numbers, record.outputs = numbers, outputs
    end
  end
  return record
end

---@param found any
---@param saved any
---@return boolean
local function agree(found, saved)
  if type(found) == "number" then
    return check.number.accepts(saved) and math.abs(found - saved) <= TOLERANCE * math.abs(found)
  elseif type(found) ~= "table" then
    return found == saved
  elseif not check.is_list(saved) or #saved ~= #found then
    return false
  end
  for index, item in ipairs(found) do
    if not agree(item, saved[index]) then
      return false
    end
  end
  return true
end

---Whether a loss does what was recorded. With nothing recorded, no loss can be shown to.
---@param definition pacile.LossDefinition
---@param record table from an untrusted file
---@return boolean
function probes.match(definition, record)
  if definition.probe then
    local ran, numbers, outputs = definition.probe.run(record.rows)
    return ran and numbers[1] ~= nil and agree(numbers, record.numbers) and agree(outputs, record.outputs)
  end
  local saved = record.answers
  local answers = check.is_list(saved) and #saved > 0 and #saved <= MOST_ANSWERS and rebuild_answers(definition, saved)
  if not answers then
    return false
  end
  local ran, numbers, outputs = catch(run, definition, answers)
  return ran and agree(numbers, record.numbers) and agree(outputs, record.outputs)
end

return probes
