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
local record = require "pacile.certify.goal.record"
local rules = require "pacile.model.rules"
local subgroups = require "pacile.data.subgroups"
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
---@return pacile.Matrix
function measure.losses(loss, outputs, data)
  return inequality.unit_losses(unseen.values(loss, outputs, data.y, dataset.unseen(data)), loss.range)
end

---@class pacile.Measurement: pacile.Measured
---@field predictor pacile.Predictor
---@field finding table the fields of the certificate that do not depend on the losses
---@field constant_on? fun(batch: pacile.Batch): integer[]? the rows for the baseline, if not all are independent
---@field choices? pacile.Choice[] the thresholds of its goals
---@field visit? fun(batch: pacile.Batch, aligned: pacile.Data) shares the pass

-- The least share of δ that a bound is computed at. Beyond it, a bet pays the share's logarithm.
local MOST_COST, COSTLY_STAKE = 500, 0.5

---What the held-out rows show of all the rows, or of one subgroup.
---@class pacile.Found
---@field loss pacile.Evidence[]
---@field costs number[] of each goal

---@param measurement pacile.Measurement
---@param schema pacile.Schema
---@param labels integer
---@param answers pacile.AnswerSample
---@return table<integer, pacile.Found> parts by subgroup, and at 0 for all
---@return pacile.Evidence[][] others the loss by row, and then each label's errors
local function observe(measurement, schema, labels, answers)
  local predictor, count = measurement.predictor, #(subgroups.names(schema) or {})
  local goals = measurement.choices and rules.goals(predictor.state.rule) or {}
  local in_parts = (count + 1) * (#goals + 1)
  local found = gather(measurement, {
    stage = "measuring the held-out rows",
    claims = in_parts + 1 + labels,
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
      local losses, places = measure.losses(predictor.loss, outputs, data), subgroups.of(schema, data,
        dataset.unseen(data))
      local function emit_parts(claim, values, rows)
        emit(claim, values, rows)
        for place, part in ipairs(places and subgroups.split(places, count, values, rows) or {}) do
          emit(place * (#goals + 1) + claim, part.values, part.rows)
        end
      end
      emit_parts(1, losses)
      for place, own in ipairs(goals) do
        emit_parts(1 + place, goal.costs(predictor.state, data, own.name))
      end
      if data.groups then
        emit(in_parts + 1, losses, nil, true)
      end
      for label = 1, labels do
        local errors = outputs:select_columns { label } - data.y:select_columns { label }
        emit(in_parts + 1 + label, core.matrix.multiply_cells(errors, errors))
      end
    end,
  })
  local parts = {}
  for part = 0, count do
    parts[part] = { loss = found[part * (#goals + 1) + 1], costs = {} }
    for place = 1, #goals do
      parts[part].costs[place] = found[part * (#goals + 1) + 1 + place][1]:mean()
    end
  end
  return parts, table.move(found, in_parts + 1, #found, 1, {})
end

---@param loss pacile.LossDefinition
---@param own pacile.Evidence
---@return number
local function in_range(loss, own)
  return loss.range[1] + (loss.range[2] - loss.range[1]) * own:mean()
end

---@param measurement pacile.Measurement
---@param names string[]
---@param parts pacile.Found[]
---@param delta number for all of them
---@return pacile.SubgroupCertificate[]
local function certify_subgroups(measurement, names, parts, delta)
  local list, predictor = {}, measurement.predictor
  for place, name in ipairs(names) do
    local choice = measurement.choices and measurement.choices[place]
    local own = evidence.bound(parts[place].loss, delta / #names * (choice and (1 - goal.SHARE) * choice.share or 1),
      { sequential = measurement.sampling.sequential })
    list[place] = check.merge({ name = name, m = own.evidence.m, inequality = own.inequality,
      empirical_risk = in_range(predictor.loss, own.evidence),
      bound = inequality.rescale(own.bound, predictor.loss.range),
    }, choice and record.of(predictor.state, choice, parts[place].costs, measurement.rows.count))
  end
  return list
end

---The main bound holds whichever thresholds were chosen, so it gets the product of their shares.
---@param measurement pacile.Measurement
---@param delta number
---@return number delta
---@return pacile.Sampling
local function after_choices(measurement, delta)
  local share, cost = 1, 0
  for _, choice in ipairs(measurement.choices or {}) do
    share, cost = share * choice.share, cost - math.log(choice.share)
  end
  if cost > MOST_COST then
    return delta, { sequential = true, stake = COSTLY_STAKE, kl = cost }
  end
  return delta * share, measurement.sampling
end

---With subgroups, they take half of δ. Otherwise goals take their share. The main bound gets the rest.
---@param measurement pacile.Measurement
---@param settings { delta: number, per_label: boolean, progress?: pacile.ProgressFunction }
---@return pacile.Certificate
function measure.certify(measurement, settings)
  local rows, state, loss = measurement.rows, measurement.predictor.state, measurement.predictor.loss
  local schema, choices = (state or rows).schema, measurement.choices
  local delta, sampling = after_choices(measurement,
    measure.main_delta(loss, settings) * (schema.by and 0.5 or choices and 1 - goal.SHARE or 1))
  local names, answers = settings.per_label and layout.label_names(schema) or {}, baseline.sample(rows, loss)
  local parts, others = observe(measurement, schema, #names, answers)
  local main, subset = evidence.bound(parts[0].loss, delta, sampling)
  if not main.inequality then
    rows.refuse("there are too few different rows: each held-out one is a copy of a training row. If copies share a "
      .. 'column, name it in groups; if they repeat by chance, set copies = "independent"')
  end
  local finding = check.merge({ method = "holdout", predictor = "mean", kl = 0, delta = settings.delta },
    measurement.finding, answers.finish(main.inequality, settings))
  finding.inequality, finding.empirical_risk, finding.m = main.inequality, in_range(loss, main.evidence),
    main.evidence.m
  finding.row_risk = others[1][subset].m > 0 and in_range(loss, others[1][subset]) or nil
  finding.by, finding.given = schema.by, layout.given_names(schema)
  local subgroup_names = subgroups.names(schema)
  finding.subgroups = subgroup_names and certify_subgroups(measurement, subgroup_names, parts, settings.delta / 2)
  for label, name in ipairs(names) do
    local own = evidence.bound(others[1 + label], delta / #names,
      sampling.kl and sampling or { sequential = sampling.sequential })
    finding.labels = finding.labels or {}
    finding.labels[label] = { name = name, bound = own.bound, empirical_risk = own.evidence:mean(),
      inequality = own.inequality }
  end
  return issue(loss, check.merge(finding, choices and (schema.by and record.weakest(finding.subgroups, parts[0].costs)
    or record.of(state --[[@as any]], choices[1], parts[0].costs, rows.count))))
end

return measure
