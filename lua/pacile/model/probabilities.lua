-- The probability of each class or label. A model's scores estimate them, but too timidly or too boldly, so they go
-- through a rising map that is fitted on held-out scores.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local protocol = require "pacile.loss.protocol"
local scorers = require "pacile.model.scorers"

local matrix = core.matrix

local probabilities = {}

-- The map that changes nothing. A weak pull toward it keeps a few perfectly separated rows from giving certainty.
local IDENTITY, PULL = { 0, 1, 0 }, { 0.01, 0.25, 0.25 }
local FITTED_CELLS, FEWEST_ROWS, MOST_STEPS = 1 << 17, 300, 20

---@param loss pacile.LossDefinition
---@return boolean
function probabilities.exist_for(loss)
  return (loss.class_chances or loss.label_scores) ~= nil
end

---@param loss pacile.LossDefinition
---@param scores pacile.Matrix
---@return pacile.Matrix
local function chances_of(loss, scores)
  return (loss.class_chances or loss.label_scores)(scores)
end

---The Newton step, with the weights that rest at zero and would go below it left alone.
---@param weights pacile.Matrix
---@param gradient pacile.Matrix
---@param hessian pacile.Matrix
---@return pacile.Matrix
local function newton_step(weights, gradient, hessian)
  for term = 1, 2 do
    for other = 1, weights:get(1, term) <= 0 and gradient:get(1, term) > 0 and 3 or 0 do
      hessian:set(term, other, 0):set(other, term, 0):set(term, term, 1)
    end
  end
  local factor = core.linear.cholesky(hessian, 1e-9 * core.linear.trace(hessian))
  return core.linear.triangular_solve(factor, core.linear.triangular_solve(factor, gradient:copy(), false), true)
end

---Minimises the log loss of held-out rows, with the first two weights at least zero, so that the map rises.
---@param loss pacile.LossDefinition
---@param held_out? pacile.HeldOut
---@return pacile.Matrix? calibration
function probabilities.calibration(loss, held_out)
  if not (held_out and matrix.is_matrix(held_out.scores) and probabilities.exist_for(loss)) then
    return nil
  end
  local exclusive = loss.class_chances ~= nil
  local width = exclusive and loss.dimension or select(2, held_out.y:shape())
  local rows = math.min(held_out.scores:shape(), math.max(FEWEST_ROWS, FITTED_CELLS // width))
  local chances, truth = chances_of(loss, batch.slice(held_out.scores, 1, rows)), batch.slice(held_out.y, 1, rows)
  truth = exclusive and chances_of(loss, loss.embed(truth)) or truth
  local function measure(weights)
    local value, gradient, hessian = core.calibration.measure(chances, weights, exclusive, truth)
    for term, pull in ipairs(PULL) do
      local away = weights:get(1, term) - IDENTITY[term]
      gradient:set(1, term, gradient:get(1, term) + pull * away)
      hessian:set(term, term, hessian:get(term, term) + pull)
      value = value + pull * away ^ 2 / 2
    end
    return value, gradient, hessian
  end
  local weights = matrix.new { IDENTITY }
  local value, gradient, hessian = measure(weights)
  for _ = 1, check.number.accepts(hessian:norm()) and MOST_STEPS or 0 do
    local step, before = newton_step(weights, gradient, hessian), value
    for halvings = 0, 10 do
      local next_weights = weights - step * 0.5 ^ halvings
      next_weights:set(1, 1, math.max(0, next_weights:get(1, 1))):set(1, 2, math.max(0, next_weights:get(1, 2)))
      local next_value, next_gradient, next_hessian = measure(next_weights)
      if next_value <= value then
        weights, value, gradient, hessian = next_weights, next_value, next_gradient, next_hessian
        break
      end
    end
    if before - value < 1e-4 * before then
      break
    end
  end
  return weights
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
  return core.calibration.apply(chances_of(loss, scores), state.calibration or { IDENTITY }, loss.class_chances ~= nil)
end

---Takes a calibration from a saved file.
probabilities.saved = check.rule("a calibration", check.table.accepts, function(stored, what)
  local weights = check.value(what, stored, envelope.dense)
  return check.has_shape(weights, 1, 3) and weights:norm() < 1e50 and weights or check.fail("%s is damaged", what)
end)

return probabilities
