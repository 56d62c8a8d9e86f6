-- Hold-out: learn everything on the training rows, and bound that one predictor's risk on the others.
local base = require "pacile.learner.base"
local batches = require "pacile.data.batches"
local check = require "pacile.support.check"
local copies = require "pacile.data.copies"
local dataset = require "pacile.data.dataset"
local fingerprint = require "pacile.model.fingerprint"
local fitting = require "pacile.certify.fitting"
local given = require "pacile.certify.given"
local goal = require "pacile.certify.goal"
local groups = require "pacile.data.groups"
local inequality = require "pacile.certify.inequality"
local measure = require "pacile.certify.measure"
local model = require "pacile.model"
local refit = require "pacile.learner.stream"
local signs = require "pacile.data.signs"
local split = require "pacile.data.split"
local subsets_of = require "pacile.certify.subsets"
local training_rows = require "pacile.certify.training"

local holdout = { takes_any_rows = true }

holdout.validators = check.merge(goal.validators,
  { held_share = check.probability, learner = fitting.learner, model_size = check.positive })

local CALIBRATION_SHARE, MOST_CALIBRATION = 0.3, 20000

---The slack of the bound falls faster with rows than a model's risk does, so the held-out share falls slowly with m.
---A mean over many labels varies so little that the slack is mostly ln(1/δ)/m, which repays more held-out rows.
---@param count integer of units
---@param settings pacile.CertifyOptions
---@param labels integer that the loss is a mean over
---@return number
function holdout.training_share(count, settings, labels)
  local held_per_training = (labels >= 20 and 1.5 or 1) * math.min(1, 1000 / count) ^ 0.25
  return settings.held_share and 1 - settings.held_share or 1 / (1 + held_per_training)
end

---Scores of rows that their model has not learnt from. If the learner left none, a second model is fitted for them.
---A user's learner may scale its scores anew in each fit, so then the second model is the one to keep.
---@param state pacile.ModelState
---@param sample pacile.Data
---@param job pacile.StreamJob
---@param total integer
---@return pacile.Scored
---@return pacile.ModelState
local function calibration_for(state, sample, job, total)
  local own, keys = goal.held_out_scores(state), sample.groups or sample.time
  if own or (keys and #groups.members(keys) or sample:size()) < 4 then
    return own or goal.scores_on(state, sample), state
  end
  local rest, set_aside = split.in_two(sample, job.settings.seed, function(count)
    return 1 - math.min(MOST_CALIBRATION / count, CALIBRATION_SHARE)
  end)
  local second = fitting.run(rest, job, total).state --[[@as pacile.ModelState]]
  return goal.scores_on(second, set_aside), job.settings.learner and second or state
end

---What is measured of a predictor that is no pacile model.
---@param fitted pacile.Fitted
---@return pacile.Predictor
local function foreign(fitted)
  local loss = fitted.loss
  return {
    loss = loss,
    align = function(data)
      data = signs.for_loss(data, loss)
      loss.check(data.y)
      return base.on_levels(data, loss)
    end,
    outputs = function(batch)
      local data = batch.data
      local outputs = fitted.predictor:predict(dataset.has_inputs(data) and dataset.without_answers(data) or data.x)
      return loss.output == "value" and outputs or dataset.checked_answers(outputs, data:size(), "the predictions")
    end,
  }
end

---What the leading process settles before any held-out row is seen.
---@class pacile.Prepared
---@field assumptions string[]
---@field stake? number
---@field thresholds? pacile.GoalPlan
---@field repeats? number for the model's fingerprint
---@field grid? pacile.Grid likewise

---@param fitted pacile.Fitted
---@param training pacile.TrainingRows
---@param parted pacile.Partitioned
---@param job pacile.StreamJob
---@return pacile.Prepared
local function prepare(fitted, training, parted, job)
  local settings, made, state = job.settings, parted.split, fitted.state
  local known = state and state.fingerprint or {}
  local prepared = { assumptions = fitted.assumptions, repeats = known.repeats,
    grid = parted.rows.whole and known.grid }
  if settings.goal then
    local sample = base.on_levels(training.sample, fitted.loss)
    goal.check(settings, fitted.loss, dataset.schema(sample))
    local calibration, kept = calibration_for(state --[[@as pacile.ModelState]], training.sample, job, made.total)
    fitted.predictor, prepared.thresholds = goal.plan(kept, calibration, sample.y, settings)
  elseif made.unit == "period" and state and state.held_out then
    prepared.stake = inequality.best_stake(inequality.unit_losses(state.held_out.losses, fitted.loss.range),
      math.ceil(made.units * (1 - made.training_share)), measure.main_delta(fitted.loss, settings))
  end
  return prepared
end

---@param parted pacile.Partitioned
---@param job pacile.StreamJob
---@return any predictor in every process
---@return pacile.Fitted? in the leading one
---@return pacile.Prepared
---@return pacile.TrainingUse
local function learn(parted, job)
  local training, leads = training_rows(parted, job), job.comm.rank == 0
  local fitted = leads and fitting.run(training.sample, job, parted.split.total) or nil
  if fitted and not (fitted.state or parted.rows.whole) then
    check.fail("pacile.certify: with a stream, the learner must return a pacile model")
  end
  local predictor, learnt_rows, note = refit.run(fitted and fitted.predictor, training, job)
  if fitted and fitted.state then
    fitted.predictor, fitted.state = predictor, model.state(predictor --[[@as pacile.Model]])
  end
  local prepared = job.comm:broadcast(function()
    return prepare(fitted --[[@as pacile.Fitted]], training, parted, job)
  end)
  return refit.share(fitted and fitted.predictor, job), fitted, prepared,
    { rows = training.rows, sample_rows = training.sample_rows, learnt_rows = learnt_rows, note = note }
end

---@alias pacile.TrainingUse { rows: integer, sample_rows: integer, learnt_rows: integer, note?: string }

---@param parted pacile.Partitioned|pacile.GivenRows
---@param job pacile.StreamJob
---@return any predictor
---@return pacile.Certificate
---@return pacile.TrainingUse?
function holdout.certify(parted, job)
  local settings, rows, is_given = job.settings, parted.rows, parted.measured ~= nil
  local predictor, fitted, prepared, used = (is_given and given.prepare or learn)(parted, job)
  local measurement = subsets_of(parted) --[[@as pacile.Measurement]]
  measurement.rows, measurement.sampling.stake = parted.measured or rows, prepared.stake
  measurement.finding.seed = not job.state and settings.seed or nil
  measurement.finding.assumptions = prepared.assumptions
  if not model.validator.accepts(predictor) then
    measurement.predictor = foreign(fitted --[[@as pacile.Fitted]])
    return predictor, measure.certify(measurement, settings)
  elseif prepared.thresholds then
    predictor, measurement.choices = goal.fit_threshold(predictor, prepared.thresholds, measurement, settings.delta)
  end
  measurement.predictor = measure.predictor(model.state(predictor), job.progress)
  if is_given and not settings.goal then
    local issued = measure.certify(measurement, settings)
    return model.certified(predictor, issued), issued, used
  end
  -- The held-out rows have shaped the threshold of a goal.
  local recorder = fingerprint.recorder(settings.goal and rows.count or used.rows, parted.split.units, prepared.grid)
  function measurement.visit(batch, aligned)
    recorder.add(batches.digests_in(batch, aligned), aligned,
      not settings.goal and copies.training(parted, batch) or nil)
  end
  local issued = measure.certify(measurement, settings)
  local learnt_from = recorder.finish(rows.comm, parted.likeness and not is_given and 0 or prepared.repeats)
  learnt_from = job.state and fingerprint.including(job.state.fingerprint, learnt_from) or learnt_from
  return fitting.within_size(model.certified(predictor, issued, learnt_from), settings), issued, used
end

return holdout
