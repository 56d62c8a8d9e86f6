-- Certificates for a predictor that exists, on fresh rows: rows that played no part in making or choosing it.
local batch = require "pacile.math.batch"
local batches = require "pacile.data.batches"
local check = require "pacile.support.check"
local copies = require "pacile.data.copies"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local evidence = require "pacile.certify.evidence"
local fingerprint = require "pacile.model.fingerprint"
local goal = require "pacile.certify.goal"
local inequality = require "pacile.certify.inequality"
local issue = require "pacile.certify.issue"
local layout = require "pacile.data.layout"
local measure = require "pacile.certify.measure"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local scope = require "pacile.certify.scope"
local split = require "pacile.data.split"
local subgroups = require "pacile.data.subgroups"
local units = require "pacile.data.units"

local fresh = {}

local UNSEEN = "these rows played no part in making or choosing the predictor"

---Refuses the data set that a model learnt from.
---@param what string the caller
---@param state pacile.ModelState
---@param aligned pacile.Data
function fresh.check(what, state, aligned)
  if fingerprint.is_same(state.fingerprint, core.digest.total(digest.rows(aligned))) then
    check.fail("%s needs fresh rows, but the model learnt from these; pacile.%s splits them for you", what,
      what == "model:certify" and "certify" or "split.held_out")
  end
end

---@param rows integer[]
---@param others? integer[]
---@return integer[] those of the rows that are among the others, if there are any others
local function among(rows, others)
  local is_listed, kept = layout.positions(others or rows), {}
  for _, row in ipairs(rows) do
    kept[#kept + 1] = is_listed[row] and row or nil
  end
  return kept
end

---@class pacile.FreshRows
---@field subsets integer[][] all the rows; and then, if that leaves any out, the originals that no model learnt from
---@field finding table what a certificate says of them

---@param what string the caller
---@param states pacile.ModelState[]
---@param aligned pacile.Data[] the same rows and units, in each model's columns
---@param settings pacile.UnitOptions
---@return pacile.FreshRows
function fresh.rows(what, states, aligned, settings)
  local data, schema = aligned[1], dataset.schema(aligned[1])
  local all, originals, time = batch.range(1, data:size()), copies.originals(data, settings), data.time
  local times, new = time and core.matrix.column(time), originals
  local finding = scope.of(schema, units.of(data), times and times:min(), times and times:max())
  finding.copies = originals and true
  finding.notes[#finding.notes + 1] = originals and scope.COPIES
  for index, state in ipairs(states) do
    local rows = not settings.copies and fingerprint.new_rows(state.fingerprint, aligned[index], originals ~= nil)
    local groups = fingerprint.new_groups(state.fingerprint, aligned[index])
    if groups and not groups[1] then
      finding.scope, groups = ("for a %s like these, which the model has learnt from"):format(units.noun(schema)), nil
    end
    new = (rows or groups) and among(among(new or all, rows or nil), groups) or new
    finding.notes[#finding.notes + 1] = (rows or groups) and scope.LEARNT:format(rows and "rows" or "groups") or nil
  end
  if new and not new[1] then
    check.fail("%s needs fresh rows, but the model learnt from these", what)
  end
  return { subsets = { all, new }, finding = finding }
end

local MODEL_VALIDATORS = check.merge(measure.validators, goal.validators)
-- The share of fresh rows on which a new goal's thresholds are listed, if the model has no held-out scores.
local CALIBRATION_SHARE = 0.3

---@param state pacile.ModelState
---@param data pacile.Data in its columns
---@param settings table
---@return pacile.Measurement
local function measurement_of(state, data, settings)
  local found, subsets = fresh.rows("model:certify", { state }, { data }, settings), {}
  for index, rows in ipairs(found.subsets) do
    subsets[index] = function()
      return rows
    end
  end
  found.finding.assumptions = { UNSEEN }
  return {
    rows = batches.of(data, settings.progress),
    subsets = subsets,
    units = data:size(),
    sampling = { sequential = data.time ~= nil },
    finding = found.finding,
    constant_on = subsets[2],
  }
end

---@class pacile.FreshOptions: pacile.UnitOptions
---@field delta? number the chance that the bound is wrong; 0.05 by default
---@field per_label? boolean as in `certify`
---@field goal? table<string, number> a goal for a new rule. Without it, a rule that the model has is tested again
---@field positive? string|number as in `certify`
---@field progress? pacile.ProgressFunction is told how far the work has come

---Certifies `predict` on rows that played no part in making or choosing the model. The second result is a copy of the
---model that carries the certificate.
---@param given pacile.Model
---@param data pacile.Data
---@param options? pacile.FreshOptions
---@return pacile.Certificate certificate
---@return pacile.Model certified
function fresh.certify(given, data, options)
  local state, settings = model.parts(given), check.settings("model:certify", options, MODEL_VALIDATORS)
  ---@cast state pacile.ModelState
  goal.check_settings(settings)
  local by = dataset.schema(dataset.check(data, "the data")).by
  if by and by ~= state.schema.by then
    if state.rule and state.rule.thresholds and not settings.goal then
      check.fail("model:certify: the model's thresholds are for other subgroups, so by needs a goal")
    end
    state.schema = check.merge(state.schema, { by = by })
    state.rule = not settings.goal and state.rule or nil
    subgroups.names(state.schema)
  end
  local all = units.as_set(predict.examples(state, data), settings)
  fresh.check("model:certify", state, all)
  -- An earlier certificate may have a say in how ties fall.
  state.certificate = nil
  local held_out, certified, plan = all, model.new(state), state.rule and goal.plan_of(state)
  if settings.goal then
    local is_chosen = state.head.kind == "given"
      and goal.needs_no_calibration(settings.goal, protocol.of(state.loss), state.schema, units.of(all))
    local calibration = is_chosen and goal.scores_on(state, all) or goal.held_out_scores(state)
    if not calibration then
      local set_aside
      set_aside, held_out = split.in_two(all, 1, function()
        return CALIBRATION_SHARE
      end)
      calibration = goal.scores_on(state, set_aside)
    end
    certified, plan = goal.plan(state, calibration, calibration.y, settings, is_chosen)
  end
  local measurement = measurement_of(state, held_out, settings)
  if plan then
    certified, measurement.choices = goal.fit_threshold(certified, plan, measurement, settings.delta)
    state = model.state(certified)
  end
  measurement.predictor = measure.predictor(state, settings.progress)
  local issued = measure.certify(measurement, settings)
  return issued, model.certified(certified, issued, settings.goal and fingerprint.including(state.fingerprint, all))
end

local LOSSES_VALIDATORS = { delta = measure.validators.delta, range = check.default(check.range, { 0, 1 }) }

---Certifies any predictor from its loss on each of some fresh, independent rows. `range` is the greatest possible
---loss, 1 by default, or the least and the greatest.
---@param losses any a list of numbers, or a matrix of one column
---@param options? { delta?: number, range?: number|number[] }
---@return pacile.Certificate
function fresh.of_losses(losses, options)
  local settings = check.settings("pacile.certify_losses", options, LOSSES_VALIDATORS)
  local column = core.matrix.is_matrix(losses) and losses or core.matrix.column(losses, "the losses")
  local m, width = column:shape()
  if m == 0 then
    check.fail("pacile.certify_losses: the list of losses is empty")
  elseif width ~= 1 then
    check.fail("pacile.certify_losses takes one loss for each row, not %d", width)
  end
  local given = { name = "given", title = "loss", range = settings.range, output = "value" }
  return issue(given, check.merge(scope.of({} --[[@as any]], "row"), {
    delta = settings.delta,
    method = "holdout",
    predictor = "mean",
    inequality = evidence.of(inequality.unit_losses(column, settings.range)):inequality(settings.delta, {}),
    empirical_risk = column:mean(),
    m = m,
    kl = 0,
    assumptions = { UNSEEN },
  }))
end

return fresh
