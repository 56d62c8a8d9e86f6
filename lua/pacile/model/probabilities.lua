-- The probability of each class or label. A model's scores estimate them, but too timidly or too boldly, so they go
-- through a rising map that is fitted on held-out scores.
local batch = require "pacile.math.batch"
local calibration = require "pacile.math.calibration"
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local protocol = require "pacile.loss.protocol"
local runtime_module = require "pacile.support.runtime_module"
local scorers = require "pacile.model.scorers"

local matrix = core.matrix

local probabilities = {}

-- The map that changes nothing, and the gains near it from which a fit starts.
local IDENTITY, USUAL_GAINS = { 0, 1, 0 }, { 1, 0.75 }
local FITTED_CELLS, FEWEST_ROWS = 1 << 17, 300

---@param loss pacile.LossDefinition
---@return boolean
function probabilities.exist_for(loss)
  return (loss.class_probabilities or loss.label_scores) ~= nil
end

---@param loss pacile.LossDefinition
---@param scores pacile.Matrix
---@return pacile.Matrix
local function chances_of(loss, scores)
  return (loss.class_probabilities or loss.label_scores)(scores)
end

---The weights of the map, fitted on held-out rows.
---@param loss pacile.LossDefinition
---@param held_out? pacile.HeldOut
---@return pacile.Matrix? calibration
function probabilities.calibration(loss, held_out)
  if not (held_out and matrix.is_matrix(held_out.scores) and probabilities.exist_for(loss)) then
    return nil
  end
  local exclusive = loss.class_probabilities ~= nil
  local width = exclusive and loss.dimension or select(2, held_out.y:shape())
  local rows = math.min(held_out.scores:shape(), math.max(FEWEST_ROWS, FITTED_CELLS // width))
  local chances, truth = chances_of(loss, batch.slice(held_out.scores, 1, rows)), batch.slice(held_out.y, 1, rows)
  truth = exclusive and chances_of(loss, loss.embed(truth)) or truth
  local fitted = calibration.fit {
    link = exclusive and "softmax" or "logistic",
    terms = { chances, core.calibration.log_odds(chances, exclusive) },
    targets = truth,
    gains = USUAL_GAINS,
    shares_shift = true,
  }
  return matrix.new { { fitted.gains[1], fitted.gains[2], exclusive and 0 or fitted.shift:get(1, 1) } }
end

---@param state pacile.ModelState
---@param scores any of a batch
---@return any a row for each row, with a column for each class or label; or what the model's scorer gives
function probabilities.of(state, scores)
  local loss, own = protocol.of(state.loss), scorers.of(state.head).probabilities
  if own then
    return own(state, scores)
  elseif not probabilities.exist_for(loss) then
    check.fail("a model for the %s has no probabilities: they are of classes or labels", loss.title)
  end
  return core.calibration.apply(chances_of(loss, scores), state.calibration or { IDENTITY },
    loss.class_probabilities ~= nil)
end

---What a rule compares with its threshold: a column for each class or label, or one given score for two classes.
---@param state pacile.ModelState
---@param scores any
---@return pacile.Matrix
function probabilities.or_scores(state, scores)
  return (scorers.of(state.head).confidences or probabilities.of)(state, scores)
end

---@param chances pacile.Matrix from `or_scores`
---@param positive integer
---@return pacile.Matrix the column of that class
function probabilities.of_class(chances, positive)
  return select(2, chances:shape()) == 1 and chances or chances:select_columns { positive }
end

---`of` for one row in an exported model, unless the scorer has its own way.
---@param state pacile.ModelState
---@return pacile.RuntimeModule
function probabilities.export(state)
  local loss = protocol.of(state.loss)
  local exclusive = loss.output == "class"
  local data = { loss = loss.name, exclusive = exclusive, count = exclusive and loss.dimension or state.schema.outputs,
    calibration = state.calibration or IDENTITY }
  if loss.name == "zero_one" then
    -- Each coordinate stands for the set that it decodes to. Listed sets have one more, for all the others.
    local sets = loss.settings.outputs
    data.sets = type(sets) == "table" and matrix.from(sets) or loss.decode(matrix.identity(loss.dimension))
    data.set_count = data.sets:shape()
  end
  return runtime_module.new("pacile.runtime.probabilities", data)
end

---Takes a calibration from a saved file.
probabilities.saved = check.validator("a calibration", check.table.accepts, function(stored, what)
  local weights = check.value(what, stored, envelope.dense)
  return check.has_shape(weights, 1, 3) and weights:norm() < 1e50 and weights or check.fail("%s is damaged", what)
end)

return probabilities
