-- The predictor of a progressive certificate: it picks one of several models at random, each by its stage's size.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local head = require "pacile.model.head"
local inputs = require "pacile.data.inputs"
local json = require "pacile.support.json"
local predict = require "pacile.model.predict"
local probes = require "pacile.model.probes"
local protocol = require "pacile.loss.protocol"

local stages = {}

---@class pacile.Stage
---@field size integer the rows, or groups, that its model was measured on
---@field model? pacile.Model nil for the last stage, whose model is the one that holds the list
---@field state? pacile.ModelState that model's

---@param list pacile.Stage[]
---@return integer
local function total_size(list)
  local total = 0
  for _, stage in ipairs(list) do
    total = total + stage.size
  end
  return total
end

---Each row's or group's loss, on average over the pick.
---@param state pacile.ModelState
---@param aligned pacile.Data
---@return pacile.Matrix
function stages.losses(state, aligned)
  local total, sum = total_size(state.stages), nil
  for _, stage in ipairs(state.stages) do
    local weighted = predict.losses(stage.state or state, aligned) * (stage.size / total)
    sum = sum and sum:add_scaled(weighted) or weighted
  end
  return sum
end

---@param list pacile.Stage[]
---@param rng pacile.Rng
---@return integer
local function pick(list, rng)
  local left, index = rng:integer(1, total_size(list)), 1
  while left > list[index].size do
    left, index = left - list[index].size, index + 1
  end
  return index
end

---@param state pacile.ModelState
---@param raw pacile.Raw
---@param as_scores? boolean
---@return any
local function results_of(state, raw, as_scores)
  return not as_scores and predict.outputs(state, raw) or predict.over_scores(state, raw, function(scores)
    return state.head.kind and scores or head.padded(scores, protocol.of(state.loss))
  end)
end

---@param state pacile.ModelState
---@param raw pacile.Raw
---@param rng pacile.Rng
---@param as_scores? boolean
---@return any
local function sample_each_row(state, raw, rng, as_scores)
  local rows_of, parts, places, done = {}, {}, {}, 0
  for row = 1, raw.x:shape() do
    local index = pick(state.stages, rng)
    rows_of[index] = rows_of[index] or {}
    table.insert(rows_of[index], row)
  end
  for index, stage in ipairs(state.stages) do
    local rows = rows_of[index]
    if rows then
      local own = inputs.map(raw, function(column)
        return batch.select(column, rows)
      end)
      own.x = raw.x:select_rows(rows)
      parts[#parts + 1] = results_of(stage.state or state, own, as_scores)
      for _, row in ipairs(rows) do
        done = done + 1
        places[row] = done
      end
    end
  end
  return batch.select(batch.stack(parts), places)
end

---As `model:sample`.
---@param state pacile.ModelState
---@param raw pacile.Raw
---@param rng pacile.Rng
---@param settings { draws: integer, per_row?: boolean, scores?: boolean }
---@return any[]
function stages.sample(state, raw, rng, settings)
  local samples = {}
  core.check_memory(settings.draws * (128 + 8.0 * raw.x:shape() * state.schema.outputs), "the samples")
  for draw = 1, settings.draws do
    samples[draw] = settings.per_row and sample_each_row(state, raw, rng, settings.scores)
      or results_of(state.stages[pick(state.stages, rng)].state or state, raw, settings.scores)
  end
  return samples
end

---Whether the user's functions in the stages still do what they did.
---@param list? pacile.Stage[]
---@return boolean
function stages.are_unchanged(list)
  for _, stage in ipairs(list or {}) do
    if stage.state and not probes.match(stage.state) then
      return false
    end
  end
  return true
end

---Raises unless a stage's model takes the same rows as the last one, and is measured by the same loss.
---@param earlier pacile.ModelParts
---@param last pacile.ModelParts
function stages.check(earlier, last)
  local own, other = protocol.of(earlier.loss), protocol.of(last.loss)
  if own.title ~= other.title or own.output ~= other.output or own.range[2] ~= other.range[2] then
    check.fail("the stages' models must have one loss, not the %s and the %s: fix its settings", own.title, other.title)
  elseif earlier.stages or earlier.rule or last.rule or json.encode(earlier.schema) ~= json.encode(last.schema) then
    check.fail("the stages' models must have the same columns and answers, and no goals or stages of their own")
  end
end

---What a file keeps.
---@param list pacile.Stage[]
---@return table[]
function stages.store(list)
  local stored = {}
  for index, stage in ipairs(list) do
    stored[index] = { size = stage.size, model = stage.model and stage.model:encode() }
  end
  return stored
end

---Decodes the earlier models of a saved one, in place.
---@param parts table a file's content, with its loss restored
---@param decode fun(text: string): any, any a model and its state
function stages.restore(parts, decode)
  for _, stage in ipairs(parts.stages or {}) do
    if stage.model then
      stage.model, stage.state = decode(stage.model)
      stages.check(stage.state, parts)
    end
  end
end

stages.saved = check.validator("a list of one or more stages", function(value)
  return check.is_list(value) and #value > 0
end, check.list_of(check.record { size = check.required(check.count), model = check.string }).convert)

return stages
