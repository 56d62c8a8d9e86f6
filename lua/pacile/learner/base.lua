-- What all learners share: their settings, the way from a data set to features, and the way from a fit to a model.
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local explain_memory = require "pacile.support.explain_memory"
local features = require "pacile.features"
local fingerprint = require "pacile.model.fingerprint"
local levels = require "pacile.data.levels"
local model = require "pacile.model"
local parts = require "pacile.learner.parts"
local plan = require "pacile.learner.plan"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"
local schema = require "pacile.data.schema"
local sealed = require "pacile.support.sealed"
local signs = require "pacile.data.signs"
local steps = require "pacile.features.steps"
local store = require "pacile.loss.store"
local wide = require "pacile.math.wide"
local without_subgroups = require "pacile.learner.without_subgroups"

local base = {}

---@class pacile.Task
---@field data pacile.Data
---@field x pacile.Matrix after filling and the feature steps
---@field raw pacile.Raw the same rows as they came
---@field y any
---@field loss pacile.LossDefinition
---@field loss_object pacile.Loss
---@field fill? pacile.Matrix nil while no cell has needed it
---@field steps pacile.Step[]
---@field runs? table<integer, integer> as in a sample, if the raw rows are no longer those of `data`

---@class pacile.Fit
---@field head pacile.Head
---@field held_out? pacile.HeldOut
---@field plan? pacile.Plan
---@field std? number
---@field report? table
---@field steps? pacile.Step[] further steps, between the task's features and the weights
---@field means? pacile.Matrix of the task's features

---The data set as a loss takes it: with its classes at their own levels, or with labels of 0 and 1.
---@param data pacile.Data
---@param loss pacile.LossDefinition
---@return pacile.Data
function base.on_levels(data, loss)
  local classes = loss.levels and levels.completed(dataset.schema(data), loss.levels)
  return classes and schema.align(check.merge(dataset.schema(data), { classes = classes }), data)
    or signs.for_loss(data, loss)
end

---Everything here is learnt from `data` alone.
---@param data pacile.Data a checked data set
---@param loss? pacile.Loss
---@param feature_steps? pacile.FeatureStep[]
---@param progress? pacile.ProgressFunction
---@return pacile.Task
function base.task(data, loss, feature_steps, progress)
  loss = loss or catalog.default(data)
  -- Embedding the answers checks them, so only a loss that looks at them before that needs a check here.
  local definition = protocol.of(loss)
  if definition.name == "ordinal" then
    levels.check_order(dataset.schema(data))
  end
  data = base.on_levels(data, definition)
  if definition.check_data then
    definition.check_data(data)
  end
  if definition.adapt then
    definition.check(data.y)
    loss = definition.adapt(data.y)
  end
  local x, fill = data.x, nil
  if core.matrix.check_cells(x, "x", true) > 0 then
    fill = core.features.summarize(x)
    x = core.features.fill_missing(x, fill)
  end
  local fitted, output = features.fit(feature_steps or {}, x, dataset.raw(data), progress)
  return {
    data = data,
    x = output,
    raw = dataset.raw(data),
    y = data.y,
    loss = protocol.of(loss),
    loss_object = loss,
    fill = fill,
    steps = fitted,
  }
end

---@param task pacile.Task
---@param fit pacile.Fit
---@return pacile.Model
function base.model(task, fit)
  return model.new {
    schema = dataset.schema(task.data),
    fill = task.fill or #task.steps == 0 and fit.means or wide.column_means(task.data.x),
    steps = steps.chain(task.steps, fit.steps or {}),
    head = fit.head,
    held_out = fit.held_out,
    plan = plan.after(task.steps, fit.plan),
    calibration = probabilities.calibration(task.loss, fit.held_out),
    loss = task.loss_object,
    loss_record = store.describe(task.loss_object, task.y, task.raw),
    std = fit.std,
    report = sealed.copy(check.merge({ converged = true, steps = 0 }, fit.report or {})),
    fingerprint = fingerprint.of(task.data),
  }
end

---@class pacile.Learner
---@field name string as in `pacile.learner`
---@field loss? pacile.Loss the one that it was given
local Learner = {}

local class = sealed.class { name = "learner", fields = { "name", "loss" }, methods = Learner }

---@param state table a learner's
---@param rows pacile.Data
---@return pacile.Model
local function fit_checked(state, rows)
  local settings = check.merge(state.settings)
  if state.traits.shuffles and not dataset.parts(rows).shuffled then
    -- Checked before the shuffle, so that an error names the row as the user knows it.
    local loss = protocol.of(state.loss or catalog.default(rows))
    rows = signs.for_loss(rows, loss)
    loss.check(rows.y)
    rows = dataset.shuffled(rows, core.rng.new(settings.seed):permutation(rows:size()))
  end
  local function fit_on(data, loss, whole)
    local task = check.merge(base.task(data, loss, settings.features, settings.progress), { whole = whole })
    if select(2, task.x:shape()) == 0 and not state.traits.reads_inputs then
      check.fail("pacile.learner.%s needs features, and these rows have none: list a step that makes them in features",
        state.name)
    end
    return base.model(task, state.fit(task, settings))
  end
  local loss = state.loss or catalog.default(rows)
  if not protocol.of(loss).parts then
    return fit_on(rows, loss)
  end
  local task = base.task(rows, loss)
  return base.model(task, parts.fit(task, fit_on, state.traits.picks_columns and not settings.features))
end

---A new model. Neither the learner nor the data changes.
---@param data pacile.Data
---@return pacile.Model
function Learner:fit(data)
  local state, rows = class.state(self), dataset.check(data, "the data")
  rows = base.picks_columns(self) and dataset.compacted(rows) or rows
  local what = ("the model of pacile.learner.%s on %d rows of %d features"):format(state.name, rows.x:shape())
  return without_subgroups(rows, function(learnt)
    return explain_memory(what, state.traits.smaller or "give it fewer rows or features", fit_checked, state, learnt)
  end)
end

---@class pacile.LearnerTraits
---@field shuffles? boolean it is given the rows in random order, by its setting `seed`
---@field picks_columns? boolean it uses only the columns that its own rows support, as in `supported_columns`
---@field smaller? string advice on running out of memory, which names a setting
---@field reads_inputs? boolean it makes features of texts or tokens itself

---@param learner any
---@return table? settings nil for a user's own learner
function base.settings_of(learner)
  return class.validator.accepts(learner) and check.merge(class.state(learner).settings) or nil
end

---@param learner any
---@return boolean
function base.picks_columns(learner)
  local state = class.validator.accepts(learner) and class.state(learner)
  return state and state.traits.picks_columns and not state.settings.features or false
end

---@param learner any
---@param data pacile.Data
---@return pacile.LossDefinition? loss unknown for a user's own learner
function base.loss_of(learner, data)
  return class.validator.accepts(learner) and protocol.of(class.state(learner).loss or catalog.default(data)) or nil
end

local SHARED = { loss = protocol.validator, features = features.validator, progress = check.callback }

---@class pacile.LearnerDefinition
---@field validators table<string, pacile.Validator>
---@field fit fun(task: pacile.Task, settings: table): pacile.Fit

---@type table<string, pacile.LearnerDefinition>
local defined = {}

---Fits a task by another learner, with that one's defaults.
---@param name string
---@param task pacile.Task
---@param settings { seed: integer, progress?: pacile.ProgressFunction }
---@return pacile.Fit
function base.delegate(name, task, settings)
  local shared = { seed = settings.seed, progress = settings.progress }
  return defined[name].fit(task, check.settings("pacile.learner." .. name, shared, defined[name].validators))
end

---Makes a learner's public constructor.
---@param name string
---@param validators table<string, pacile.Validator> its own settings
---@param fit fun(task: pacile.Task, settings: table): pacile.Fit
---@param traits? pacile.LearnerTraits
---@return fun(settings?: table): pacile.Learner
function base.define(name, validators, fit, traits)
  validators = check.merge(SHARED, validators)
  defined[name] = { validators = validators, fit = fit }
  return function(given)
    local settings = check.settings("pacile.learner." .. name, given, validators)
    return class.new { name = name, loss = settings.loss, settings = settings, fit = fit, traits = traits or {} }
  end
end

return base
