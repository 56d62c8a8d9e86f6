-- A user's loss can't be saved, so a model keeps what it did on a few of the training answers.
local attempt = require "pacile.loss.attempt"
local check = require "pacile.check"
local core = require "pacile.core"
local portable = require "pacile.loss.portable"
local scripted = require "pacile.loss.scripted"

local probes = {}

local MOST_ANSWERS = 24
local ROWS_SEARCHED = 1000
local RANDOM_DECODES = 8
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
    local saved = index_of[answers[row]] or portable.write(answers[row])
    local key = type(saved) == "table" and portable.fingerprint(answers[row]) or saved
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
      answers[index] = portable.read(item)
    end
    if answers[index] == nil then
      return nil
    end
  end
  return answers
end

---Embeds the answers, decodes them and seeded mixtures of them, and takes each output's loss on each answer.
---@param definition pacile.LossDefinition
---@param answers any[]
---@return number[][] numbers
---@return string[] outputs
local function run(definition, answers)
  local embedded = definition.embed(answers)
  local mixtures = core.rng.new(1):uniform(RANDOM_DECODES, #answers)
  for row, total in ipairs(mixtures:row_sums():column(1)) do
    for column = 1, #answers do
      mixtures:set(row, column, mixtures:get(row, column) / total)
    end
  end
  local numbers, outputs = embedded:to_table(), {}
  local decoded = definition.decode(core.matrix.stack { embedded, mixtures * embedded }) --[[@as any[] ]]
  for index = 1, #decoded do
    local repeated = {}
    for row = 1, #answers do
      repeated[row] = decoded[index]
    end
    numbers[#numbers + 1] = definition.values(repeated, answers):column(1)
    outputs[index] = portable.fingerprint(decoded[index])
  end
  for _, candidate in ipairs(definition.candidates or {}) do
    outputs[#outputs + 1] = portable.fingerprint(candidate)
  end
  return numbers, outputs
end

---@param definition pacile.LossDefinition
---@param y pacile.Answers
---@return table record
function probes.record(definition, y)
  local record = { answers = pick_answers(definition, y) }
  local answers = rebuild_answers(definition, record.answers)
  if answers and #answers > 0 then
    -- Copies of the answers may not suit a loss that looks its tables up by identity. Fitting goes on regardless.
    local ran, numbers, outputs = attempt(run, definition, answers)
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
  local saved = record.answers
  local answers = check.is_list(saved) and #saved > 0 and #saved <= MOST_ANSWERS and rebuild_answers(definition, saved)
  if not answers then
    return false
  end
  local ran, numbers, outputs = attempt(run, definition, answers)
  return ran and agree(numbers, record.numbers) and agree(outputs, record.outputs)
end

return probes
