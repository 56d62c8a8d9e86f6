-- Certifies a fixed predictor from its losses on rows that it has not seen.
local baseline = require "pacile.certify.baseline"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local evidence = require "pacile.certify.evidence"
local gather = require "pacile.certify.gather"
local goal = require "pacile.certify.goal"
local inequality = require "pacile.certify.inequality"
local issue = require "pacile.certify.issue"
local layout = require "pacile.data.layout"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local units = require "pacile.data.units"
local unseen = require "pacile.loss.unseen"

local measure = {}

measure.validators = check.merge(units.validators, {
  delta = check.default(check.probability, 0.05),
  per_label = check.default(check.boolean, false),
  progress = check.callback,
})

---The share of δ for the main bound. Per-label bounds take the other half.
---@param loss pacile.LossDefinition
---@param settings { delta: number, per_label: boolean }
---@return number
function measure.main_delta(loss, settings)
  if settings.per_label and loss.output ~= "labels" then
    check.fail("per_label needs a loss on label sets, not the %s", loss.title)
  end
  return settings.per_label and settings.delta / 2 or settings.delta
end

---@class pacile.Predictor
---@field loss pacile.LossDefinition
---@field align fun(data: pacile.Data): pacile.Data puts rows in its columns
---@field outputs fun(batch: pacile.Batch): any for such rows
---@field state? pacile.ModelState if it is a model

---What is measured of a model: `predict`, or its point prediction if it gives sets or abstains.
---@param state pacile.ModelState
---@param progress? pacile.ProgressFunction
---@return pacile.Predictor
function measure.predictor(state, progress)
  return {
    loss = protocol.of(state.loss),
    state = state,
    align = function(data)
      return (predict.examples(state, data))
    end,
    outputs = function(batch)
      return predict.outputs(rules.point_predictor(state), dataset.raw(batch.data), progress)
    end,
  }
end

---Each row's loss, rescaled to [0, 1].
---@param loss pacile.LossDefinition
---@param outputs any
---@param data pacile.Data
---@return number[]
function measure.losses(loss, outputs, data)
  return inequality.unit_losses(unseen.values(loss, outputs, data.y, dataset.unseen(data)), loss.range):column(1)
end

---@class pacile.Measurement: pacile.Measured
---@field predictor pacile.Predictor
---@field finding table the fields of the certificate that do not depend on the losses
---@field constant_on? fun(batch: pacile.Batch): integer[] the rows for the baseline, if not all are independent
---@field goal? pacile.GoalOutcome
---@field visit? fun(batch: pacile.Batch, aligned: pacile.Data) shares the pass

local LOSS, ROW_LOSS, COST, LABELS = 1, 2, 3, 3

---@param measurement pacile.Measurement
---@param labels integer
---@param answers pacile.AnswerSample
---@return pacile.Evidence[][]
local function observe(measurement, labels, answers)
  local predictor = measurement.predictor
  return gather(measurement, {
    stage = "measuring the held-out rows",
    claims = LABELS + labels,
    prepare = function(batch)
      local aligned = check.merge(batch, { data = predictor.align(batch.data) })
      answers.add(aligned, measurement.constant_on and measurement.constant_on(batch))
      if measurement.visit then
        measurement.visit(batch, aligned.data)
      end
      return aligned
    end,
    observe = function(batch, emit)
      local data, outputs = batch.data, predictor.outputs(batch)
      local losses = measure.losses(predictor.loss, outputs, data)
      emit(LOSS, losses)
      emit(ROW_LOSS, data.groups and losses or {}, nil, true)
      if measurement.goal then
        emit(COST, goal.costs(predictor.state, data))
      end
      local differences = labels > 0 and outputs - data.y
      for label = 1, labels do
        local errors = differences:select_columns { label }
        emit(LABELS + label, core.matrix.multiply_cells(errors, errors):column(1))
      end
    end,
  })
end

---@param measurement pacile.Measurement
---@param settings { delta: number, per_label: boolean, progress?: pacile.ProgressFunction }
---@return pacile.Certificate
function measure.certify(measurement, settings)
  local rows, loss, outcome = measurement.rows, measurement.predictor.loss, measurement.goal
  local delta = measure.main_delta(loss, settings) * (outcome and outcome.main_share or 1)
  local names = settings.per_label and layout.label_names((measurement.predictor.state or rows).schema) or {}
  local answers = baseline.sample(rows, loss)
  local found = observe(measurement, #names, answers)
  local main, subset = evidence.bound(found[LOSS], delta, measurement.sampling)
  if not main.inequality then
    rows.refuse("there are too few different rows or groups: none is left to measure on")
  end
  local function in_range(own)
    return loss.range[1] + (loss.range[2] - loss.range[1]) * own:mean()
  end
  local finding = check.merge({ method = "holdout", predictor = "mean", kl = 0, delta = settings.delta },
    measurement.finding, answers.finish(main.inequality, settings))
  finding.inequality, finding.empirical_risk, finding.m = main.inequality, in_range(main.evidence), main.evidence.m
  finding.row_risk = found[ROW_LOSS][subset].m > 0 and in_range(found[ROW_LOSS][subset]) or nil
  finding.goal = outcome and goal.record(measurement.predictor.state, outcome, found[COST][1]:mean(), rows.count)
  for label, name in ipairs(names) do
    local own = evidence.bound(found[LABELS + label], delta / #names, { sequential = measurement.sampling.sequential })
    finding.labels = finding.labels or {}
    finding.labels[label] = { name = name, bound = own.bound, empirical_risk = own.evidence:mean(),
      inequality = own.inequality }
  end
  return issue(loss, finding)
end

return measure
