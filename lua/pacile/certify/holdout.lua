-- Hold-out: learn everything on the first part, and bound that one predictor's risk on the other.
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local dataset = require "pacile.data.dataset"
local fitting = require "pacile.certify.fitting"
local inequality = require "pacile.certify.inequality"
local measure = require "pacile.certify.measure"
local predict = require "pacile.model.predict"
local warnings = require "pacile.certify.warnings"

local holdout = {}

holdout.rules = { held_share = check.probability, learner = fitting.learner }

---The slack of the bound falls faster with rows than a model's risk does, so the held share falls slowly with m.
---A mean over many labels varies so little that the slack is mostly ln(1/δ)/m, which repays more held rows.
---@param rows integer or groups
---@param settings pacile.CertifyOptions
---@param loss? pacile.LossDefinition unless a learner chooses it
---@return integer
function holdout.first_rows(rows, settings, loss)
  local labelwise = loss and loss.labelwise
  local held_per_first = (labelwise and #labelwise.weights >= 20 and 1.5 or 1) * math.min(1, 1000 / rows) ^ 0.25
  local first_share = settings.held_share and 1 - settings.held_share or 1 / (1 + held_per_first)
  return math.max(1, math.floor(rows * first_share + 0.5))
end

---@param parts pacile.Parts
---@param settings pacile.CertifyOptions
---@return any predictor
---@return pacile.Certificate
function holdout.certify(parts, settings)
  local fitted = fitting.run(parts.first, parts, settings)
  local loss, state, held, all = fitted.loss, fitted.state, parts.held, parts.all
  local outputs, stake
  if state then
    held, all = base.on_levels(held, loss), base.on_levels(all, loss)
    outputs = predict.outputs(state, predict.raw(state, held), settings.progress)
    stake = state.held_out and inequality.best_stake(inequality.unit_losses(state.held_out.losses, loss.range),
      parts.held_count, measure.main_delta(loss, settings))
  else
    outputs = fitted.predictor:predict(dataset.has_inputs(held) and dataset.without_answers(held) or held.x)
    outputs = loss.output == "value" and outputs or dataset.checked_answers(outputs, held:size(), "the predictions")
  end
  return fitted.predictor, measure.certify({
    loss = loss,
    outputs = outputs,
    held = held,
    all = all,
    stake = stake,
    seed = settings.seed,
    assumptions = fitted.assumptions,
    warnings = warnings.list(all, loss, parts.warning),
  }, settings)
end

return holdout
