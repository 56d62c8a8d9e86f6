-- Hold-out: learn everything on the first part, and bound that one predictor's risk on the other.
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local columns = require "pacile.learner.supported_columns"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local fingerprint = require "pacile.model.fingerprint"
local fit_step = require "pacile.features.fit"
local measure = require "pacile.certify.measure"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local steps = require "pacile.features.steps"
local store = require "pacile.loss.store"
local tune = require "pacile.learner.auto.kernel_search"
local warnings = require "pacile.certify.warnings"

local holdout = {}

-- Up to this many rows the kernel is exact. Beyond, it has this many Nyström landmarks.
local LANDMARKS = 2500

local function has_method(value, name)
  return type(value) == "table" and type(value[name]) == "function"
end

holdout.rules = {
  held_share = check.probability,
  learner = check.rule("a learner: anything with a method fit(data)", function(value)
    return has_method(value, "fit")
  end),
}

---The slack of the bound falls faster with rows than a model's risk does, so the held share falls slowly with m.
---A mean over many labels varies so little that the slack is mostly ln(1/δ)/m, which repays more held rows.
---@param rows integer or groups
---@param settings table
---@param loss? pacile.LossDefinition unless a learner chooses it
---@return integer
function holdout.first_rows(rows, settings, loss)
  local labelwise = loss and loss.labelwise
  local held_per_first = (labelwise and #labelwise.weights >= 20 and 1.5 or 1) * math.min(1, 1000 / rows) ^ 0.25
  local first_share = settings.held_share and 1 - settings.held_share or 1 / (1 + held_per_first)
  return math.max(1, math.floor(rows * first_share + 0.5))
end

---The model keeps a linear map of the kernel's sections, not the landmarks' factor: (L⁻¹k)·w = k·(L⁻ᵀw).
---@param fit pacile.Fit
local function fold_nystrom(fit)
  local last = fit.steps[#fit.steps]
  if last.factor then
    core.linear.triangular_solve(last.factor, fit.weights, true)
    fit.steps[#fit.steps] = { kind = "sections", kernel = last.kernel, centers = last.centers }
  end
end

---@param parts pacile.Parts
---@param settings table
---@return pacile.Model, pacile.LossDefinition, number? stake
local function tuned(parts, settings)
  local task = base.task(parts.first, settings.loss)
  local delta = measure.main_delta(task.loss, settings)
  local fit, losses = tune(task, settings, LANDMARKS)
  fold_nystrom(fit)
  local stake = losses and measure.best_stake(measure.unit_losses(losses, task.loss.range), parts.held_count, delta)
  return base.model(task, fit), task.loss, stake
end

---Fits on the columns that the first part supports, and returns a model that takes all of them.
---@param first pacile.Data
---@param learner table
---@return pacile.Model
local function fit_on_supported_columns(first, learner)
  local selection, fill, names = columns.supported(first), core.features.summarize(first.x), {}
  for index, column in ipairs(selection.columns) do
    names[index] = first.feature_names[column]
  end
  local leading = { selection }
  if #names == 0 then
    leading[2], names[1] = fit_step.bias(nil, { value = 1 }), "constant"
  end
  local inner = learner:fit(dataset.check({
    x = steps.apply(leading, predict.filled(first.x, fill)),
    y = first.y,
    feature_names = names,
    label_names = first.label_names,
    class_names = first.class_names,
    parents = first.parents,
    groups = first.groups,
  }, "the first part"))
  if not model.rule.accepts(inner) then
    check.fail("a learner that returns no pacile model needs columns that were fixed in advance, but these "
      .. "categories come from the rows: declare them, or use pacile.certify_losses")
  end
  local state = model.state(inner)
  local source = check.merge(dataset.schema(first), { classes = state.schema.classes })
  local outer = { schema = source, fill = fill, steps = steps.chain(leading, state.steps) }
  return model.new(check.merge(state, outer))
end

---A user's learner gets the first part as it is, unless its columns were made with the other rows in view.
---@param parts pacile.Parts
---@param settings table
---@return any, pacile.LossDefinition
local function fitted_by_user(parts, settings)
  local first, learner = parts.first --[[@as pacile.Data]], settings.learner
  local predictor = next(columns.inferred(first)) and fit_on_supported_columns(first, learner) or learner:fit(first)
  if not has_method(predictor, "predict") then
    check.fail("the learner's fit must return a model, or anything with a method predict(x), not %s",
      check.show(predictor))
  end
  local state = model.rule.accepts(predictor) and model.state(predictor)
  if state and fingerprint.is_same(state.fingerprint, digest.rows(parts.all)) then
    check.fail("the learner returned a model that had learnt from all the rows, not from those that it was given")
  elseif state and settings.loss and not store.is_same(settings.loss, state.loss, state.loss_record) then
    check.fail("pacile.certify: loss differs from the learner's own; give it to the learner, and leave it out here")
  end
  local definition = base.task(first, state and state.loss or settings.loss).loss
  definition.check(parts.all.y)
  return predictor, definition
end

---@param parts pacile.Parts
---@param settings table
---@param fields table for the certificate
---@return any predictor
---@return pacile.Certificate
function holdout.certify(parts, settings, fields)
  local predictor, loss, stake = (settings.learner and fitted_by_user or tuned)(parts, settings)
  if settings.learner then
    table.insert(fields.assumptions, "the learner knew nothing of the rows but those that it was given")
  end
  if not model.rule.accepts(predictor) then
    table.insert(fields.assumptions, "`predict` treats each row on its own, and is not changed afterwards")
  end
  local held, all = parts.held, parts.all
  if model.rule.accepts(predictor) then
    held, all = base.on_levels(held, loss), base.on_levels(all, loss)
  end
  local outputs = predictor:predict(model.rule.accepts(predictor) and held or held.x)
  if loss.output ~= "value" then
    outputs = dataset.check({ x = held.x, y = outputs }, "the predictions").y
  end
  fields.warnings = warnings.list(all, loss, parts.warning)
  return predictor, measure.certify({ loss = loss, outputs = outputs, held = held, all = all, stake = stake }, settings,
    fields)
end

return holdout
