-- Hold-out: learn everything on the first part, and bound that one predictor's risk on the other.
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local cut = require "pacile.data.cut"
local dataset = require "pacile.data.dataset"
local fitting = require "pacile.certify.fitting"
local goal = require "pacile.certify.goal"
local groups = require "pacile.data.groups"
local inequality = require "pacile.certify.inequality"
local measure = require "pacile.certify.measure"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local rules = require "pacile.model.rules"
local warnings = require "pacile.certify.warnings"

local holdout = {}

holdout.rules = check.rules(goal.rules, { held_share = check.probability, learner = fitting.learner })

local PRACTICE_SHARE, MOST_PRACTICE = 0.3, 20000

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

---Scores of rows that their model has not learnt from. If the learner left none, a second model is fitted for them.
---A user's learner may scale its scores anew in each fit, so then the second model is the one to keep.
---@param fitted pacile.Fitted
---@param parts pacile.Parts
---@param settings pacile.CertifyOptions
---@return pacile.Scored
---@return pacile.Fitted
local function practice_for(fitted, parts, settings)
  if not fitted.state then
    check.fail("a goal needs scores, so the learner's fit must return a pacile model")
  end
  local state = fitted.state --[[@as pacile.ModelState]]
  local first, own = parts.first --[[@as pacile.Data]], goal.practice_of(state)
  goal.check(settings --[[@as table]], fitted.loss, base.on_levels(parts.all, fitted.loss))
  if own or (first.groups and #groups.members(first.groups) or first:size()) < 4 then
    return own or goal.practice_on(state, first), fitted
  end
  local rows = cut.new(first, settings.seed, function(count)
    return count - math.min(MOST_PRACTICE, math.ceil(count * PRACTICE_SHARE))
  end)
  local second = fitting.run(cut.part(first, rows.first), parts, settings)
  return goal.practice_on(second.state, first:select(rows.held)), settings.learner and second or fitted
end

---@param parts pacile.Parts
---@param settings table
---@return any predictor
---@return pacile.Certificate
function holdout.certify(parts, settings)
  local fitted, practice = fitting.run(parts.first, parts, settings), nil
  if settings.goal then
    practice, fitted = practice_for(fitted, parts, settings)
  end
  local predictor, loss, state, held, all = fitted.predictor, fitted.loss, fitted.state, parts.held, parts.all
  local outputs, stake, found, share
  if state then
    held, all = base.on_levels(held, loss), base.on_levels(all, loss)
    if practice then
      state = check.merge(state)
      local pursuit = { practice = practice, y = base.on_levels(parts.first, loss).y, held = held, rows = all:size() }
      found, share = goal.pursue(state, pursuit, settings)
      predictor = model.new(state)
    end
    local committed = rules.committed(state)
    outputs = predict.outputs(committed, predict.raw(state, held), settings.progress)
    -- The learner's held-out losses are those of the decoder.
    stake = state.held_out and not committed.rule and inequality.best_stake(inequality.unit_losses(
      state.held_out.losses, loss.range), parts.held_count, measure.main_delta(loss, settings) * (share or 1)) or nil
  else
    outputs = predictor:predict(dataset.has_inputs(held) and dataset.without_answers(held) or held.x)
    outputs = loss.output == "value" and outputs or dataset.checked_answers(outputs, held:size(), "the predictions")
  end
  return predictor, measure.certify({
    loss = loss,
    outputs = outputs,
    held = held,
    all = all,
    stake = stake,
    goal = found,
    share = share,
    seed = settings.seed,
    assumptions = fitted.assumptions,
    warnings = warnings.list(all, loss, parts.warning),
  }, settings)
end

return holdout
