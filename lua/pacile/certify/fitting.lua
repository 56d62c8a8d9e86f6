-- Calls a learner so that nothing of the held-out rows can reach it.
local auto = require "pacile.learner.auto"
local base = require "pacile.learner.base"
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local dataset = require "pacile.data.dataset"
local fingerprint = require "pacile.model.fingerprint"
local given = require "pacile.certify.given"
local measure = require "pacile.certify.measure"
local memory = require "pacile.support.memory"
local model = require "pacile.model"
local protocol = require "pacile.loss.protocol"
local store = require "pacile.loss.store"
local supported_columns = require "pacile.learner.supported_columns"
local without_subgroups = require "pacile.learner.without_subgroups"

local fitting = {}

-- The share of the memory for choosing the model, beside its rows.
local CHOOSING_BUDGET_SHARE = 0.65
-- In megabytes.
local ROW_FINGERPRINT, MOST_FINGERPRINT = 8e-6, 0.09

local function has_method(value, name)
  return type(value) == "table" and type(value[name]) == "function"
end

---The setting `learner`.
fitting.learner = check.validator("a learner: anything with a method fit(data)", function(value)
  return has_method(value, "fit")
end)

---@class pacile.Fitted
---@field predictor any a model, or anything with a method predict
---@field state? pacile.ModelState if it is a model
---@field loss pacile.LossDefinition
---@field assumptions string[] what a certificate must take on trust

---With a goal or a stream, the fingerprint covers more rows than the learner sees.
---@param training pacile.Data
---@param settings table
---@return number? megabytes
local function size_for_learner(training, settings)
  local further = (settings.goal or settings.stream) and math.min(MOST_FINGERPRINT, ROW_FINGERPRINT * training:size())
  return settings.model_size and math.max(settings.model_size - (further or 0), settings.model_size / 2)
end

---@param certified pacile.Model
---@param settings { model_size?: number }
---@return pacile.Model
function fitting.within_size(certified, settings)
  local size = settings.model_size and #certified:encode() / memory.MEGABYTE
  if size and size > settings.model_size then
    check.fail("with its certificate the model takes %.3f MB, which is more than model_size allows", size)
  end
  return certified
end

---@param training pacile.Data
---@param job pacile.StreamJob
---@return pacile.Fitted
local function by_default(training, job)
  local settings = job.settings
  local loss = job.loss_for and job.loss_for(training) or settings.loss or catalog.default(training)
  measure.main_delta(protocol.of(loss), settings)
  local cap = job.budget < math.huge and CHOOSING_BUDGET_SHARE * job.budget / memory.MEGABYTE or nil
  local predictor = auto { loss = loss, kernel = settings.kernel, seed = settings.seed, progress = job.progress,
    memory = cap, model_size = size_for_learner(training, settings) }:fit(base.on_levels(training, protocol.of(loss)))
  return { predictor = predictor, state = model.state(predictor), loss = protocol.of(predictor.loss), assumptions = {} }
end

---@param training pacile.Data the rows that may be learnt from
---@param job pacile.StreamJob
---@param total integer a digest of all the rows
---@return pacile.Fitted
function fitting.run(training, job, total)
  local settings, learner = job.settings, job.settings.learner
  if not learner then
    return by_default(training, job)
  end
  local predictor = without_subgroups(training, function(learnt)
    -- The reader made the columns with the other rows in view.
    local needs_choice = not base.picks_columns(learner) and next(supported_columns.inferred(learnt))
    return needs_choice and supported_columns.fit(learnt, learner) or learner:fit(learnt)
  end)
  if not has_method(predictor, "predict") then
    check.fail("the learner's fit must return a model, or anything with a method predict(x), not %s",
      check.show(predictor))
  end
  local state = model.validator.accepts(predictor) and model.state(predictor) or nil
  if state and fingerprint.is_same(state.fingerprint, total) then
    check.fail("the learner returned a model that had learnt from all the rows, not from those that it was given")
  elseif state and settings.loss and not store.is_same(settings.loss, state.loss, state.loss_record) then
    check.fail("pacile.certify: loss differs from the learner's own; give it to the learner, and leave it out here")
  end
  local task = not state and base.task(training, settings.loss)
  -- A goal needs a model to hold its rule.
  local holder = task and settings.goal and not settings.stream
    and given.model(dataset.schema(task.data), task.loss_object, task.y, predictor, task.raw)
  return {
    predictor = holder or predictor,
    state = holder and model.state(holder) or state,
    loss = task and task.loss or protocol.of(predictor.loss),
    assumptions = {
      "the learner knew nothing of the rows but those that it was given",
      not state and "`predict` treats each row on its own, and is not changed afterwards"
        or state and state.probes and "the steps and kernels written in Lua treat each row on its own" or nil,
    },
  }
end

return fitting
