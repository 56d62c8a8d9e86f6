-- What all learners share: their settings, the way from a data set to features, and the way from a fit to a model.
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local features = require "pacile.features"
local fingerprint = require "pacile.model.fingerprint"
local levels = require "pacile.data.levels"
local model = require "pacile.model"
local protocol = require "pacile.loss.protocol"
local schema = require "pacile.data.schema"
local sealed = require "pacile.support.sealed"
local steps = require "pacile.features.steps"
local store = require "pacile.loss.store"

local base = {}

---@class pacile.Task
---@field data pacile.Data
---@field x pacile.Matrix after filling and the feature steps
---@field y any
---@field loss pacile.LossDefinition
---@field loss_object pacile.Loss
---@field fill? pacile.Matrix nil while no cell has needed it
---@field steps pacile.Step[]

---@class pacile.Fit: pacile.Head
---@field std? number
---@field report? table
---@field steps? pacile.Step[] further steps, between the task's features and the weights
---@field means? pacile.Matrix of the task's features

---The data set with its classes at their own levels, for a loss that depends on them.
---@param data pacile.Data
---@param loss pacile.LossDefinition
---@return pacile.Data
function base.on_levels(data, loss)
  local classes = loss.levels and levels.completed(dataset.schema(data), loss.levels)
  return classes and schema.align(check.merge(dataset.schema(data), { classes = classes }), data) or data
end

---Everything here is learnt from `data` alone.
---@param data pacile.Data a checked data set
---@param loss? pacile.Loss
---@param feature_steps? pacile.FeatureStep[]
---@return pacile.Task
function base.task(data, loss, feature_steps)
  loss = loss or catalog.default(data)
  -- Embedding the answers checks them, so only a loss that looks at them before that needs a check here.
  local definition = protocol.of(loss)
  data = base.on_levels(data, definition)
  if definition.adapt then
    definition.check(data.y)
    loss = definition.adapt(data.y)
  end
  local x, fill = data.x, nil
  if core.matrix.check_cells(x, "x", true) > 0 then
    fill = core.features.summarize(x)
    x = core.features.fill_missing(x, fill)
  end
  local fitted, output = features.fit(feature_steps or {}, x)
  return {
    data = data,
    x = output,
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
    fill = task.fill or #task.steps == 0 and fit.means or task.data.x:column_means(),
    steps = steps.chain(task.steps, fit.steps or {}),
    head = { weights = fit.weights, intercept = fit.intercept, basis = fit.basis, offset = fit.offset },
    loss = task.loss_object,
    loss_record = store.describe(task.loss_object, task.y),
    std = fit.std,
    report = sealed.copy(check.merge({ converged = true, steps = 0 }, fit.report or {})),
    fingerprint = fingerprint.of(task.data),
  }
end

---@class pacile.Learner
---@field name string
---@field loss? pacile.Loss
local Learner = {}

local class = sealed.class { name = "learner", fields = { "name", "loss" }, methods = Learner }

---A new model. Neither the learner nor the data changes.
---@param data pacile.Data
---@return pacile.Model
function Learner:fit(data)
  local state = class.state(self)
  local task = base.task(dataset.check(data, "the data"), state.loss, state.settings.features)
  return base.model(task, state.fit(task, check.merge(state.settings)))
end

local SHARED = { loss = protocol.rule, features = features.rule, progress = check.callback }

---Makes a learner's public constructor.
---@param name string
---@param rules table<string, pacile.Rule> its own settings
---@param fit fun(task: pacile.Task, settings: table): pacile.Fit
---@return fun(settings?: table): pacile.Learner
function base.define(name, rules, fit)
  rules = check.merge(SHARED, rules)
  return function(given)
    local settings = check.settings("pacile.learner." .. name, given, rules)
    return class.new { name = name, loss = settings.loss, settings = settings, fit = fit }
  end
end

return base
