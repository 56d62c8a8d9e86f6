-- Certificates for one fixed predictor, from its losses on rows that it has not seen.
local baseline = require "pacile.certify.baseline"
local check = require "pacile.support.check"
local core = require "pacile.core"
local cut = require "pacile.data.cut"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local fingerprint = require "pacile.model.fingerprint"
local goal = require "pacile.certify.goal"
local groups = require "pacile.data.groups"
local inequality = require "pacile.certify.inequality"
local issue = require "pacile.certify.issue"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local unlisted = require "pacile.loss.unlisted"
local warnings = require "pacile.certify.warnings"

local measure = {}

measure.rules = {
  delta = check.default(check.probability, 0.05),
  per_label = check.default(check.boolean, false),
  groups = cut.groups,
}

local UNSEEN = "these rows played no part in making or choosing the predictor"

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

---Bounds on the labels' error rates that hold together.
---@param names string[]
---@param risks number[]
---@param delta number for all of them
---@param inequality_for fun(label: integer, delta: number): pacile.Inequality
---@return pacile.LabelCertificate[]
function measure.labels(names, risks, delta, inequality_for)
  local labels = {}
  for label, risk in ipairs(risks) do
    local own = inequality_for(label, delta / #risks)
    labels[label] = { name = names[label], bound = inequality.evaluate(own), empirical_risk = risk, inequality = own }
  end
  return labels
end

---@param outputs pacile.Matrix
---@param held pacile.Data
---@param delta number
---@param are_alike boolean each row is one trial of the same predictor
local function label_certificates(outputs, held, delta, are_alike)
  local differences = outputs - held.y
  local errors = groups.means(core.matrix.multiply_cells(differences, differences), held.groups)
  local m = errors:shape()
  return measure.labels(held.label_names, (errors:column_sums() / m):row(1), delta, function(label, share)
    local own = errors:select_columns { label }
    return are_alike and inequality.binomial(own:sum(), m, share) or inequality.of_losses(own, share)
  end)
end

---@class pacile.Measurement
---@field loss pacile.LossDefinition
---@field outputs any
---@field held pacile.Data the rows of those outputs, in the model's columns
---@field all pacile.Data the same with the rows learnt from, for the baseline
---@field stake? number chosen without these rows; a fixed mixture is used otherwise
---@field share? number of δ, where a goal has the rest
---@field goal? pacile.GoalCertificate
---@field progressive? boolean the outputs come from the models of several stages
---@field seed? integer
---@field assumptions string[] beyond the usual ones
---@field warnings string[]

---@param measurement pacile.Measurement
---@param settings { delta: number, per_label: boolean }
---@return pacile.Certificate
function measure.certify(measurement, settings)
  local loss, held = measurement.loss, measurement.held
  local delta = measure.main_delta(loss, settings) * (measurement.share or 1)
  local losses = unlisted.values(loss, measurement.outputs, held.y, dataset.unlisted(held))
  local unit = groups.means(inequality.unit_losses(losses, loss.range), held.groups)
  local m = unit:shape()
  -- A group's mean loss is not 0 or 1, even where each row's is.
  local are_alike = not held.groups and not measurement.progressive
  local main = loss.binary and are_alike and inequality.binomial(unit:sum(), m, delta)
    or inequality.of_losses(unit, delta, measurement.stake)
  local constant, is_beaten = baseline.compare(loss, measurement.all, main, settings)
  return issue(loss, {
    delta = settings.delta,
    method = measurement.progressive and "progressive" or "holdout",
    predictor = measurement.progressive and "gibbs" or "mean",
    goal = measurement.goal,
    empirical_risk = groups.means(losses, held.groups):mean(),
    m = m,
    grouped = held.groups and true,
    kl = 0,
    inequality = main,
    baseline = constant,
    beats_baseline = is_beaten,
    labels = settings.per_label and label_certificates(measurement.outputs, held, delta, are_alike) or nil,
    seed = measurement.seed,
    assumptions = measurement.assumptions,
    warnings = measurement.warnings,
  })
end

local MODEL_RULES = check.rules(measure.rules, goal.rules)
-- The share of fresh rows on which a new goal's thresholds are listed, if the model has no held-out scores.
local PRACTICE_SHARE = 0.3

---Gives a fitted model's state the rule for a new goal.
---@param state pacile.ModelState
---@param fresh pacile.Data
---@param settings table
---@return pacile.Data held the rows that are left to measure on
---@return pacile.GoalCertificate
---@return number share of δ for the main bound
local function pursue_on(state, fresh, settings)
  local practice, held = goal.practice_of(state), fresh
  if not practice then
    local rows = cut.new(fresh, 1, function(count)
      return math.ceil(count * PRACTICE_SHARE)
    end)
    practice, held = goal.practice_on(state, fresh:select(rows.first)), fresh:select(rows.held)
  end
  return held, goal.pursue(state, { practice = practice, y = practice.y, held = held, rows = fresh:size() }, settings)
end

---Refuses the rows that a model learnt from, and warns of an overlap with them.
---@param what string the caller
---@param state pacile.ModelState
---@param aligned pacile.Data
---@param digests pacile.Matrix
---@return string? warning
function measure.check_fresh(what, state, aligned, digests)
  if fingerprint.is_same(state.fingerprint, digests) then
    check.fail("%s needs fresh rows, but the model learnt from these; pacile.%s splits them for you", what,
      what == "model:certify" and "certify" or "split.held_out")
  end
  return fingerprint.overlap(state.fingerprint, aligned, digests)
end

---@class pacile.FreshOptions
---@field delta? number the chance that the bound is wrong; 0.05 by default
---@field per_label? boolean as in `certify`
---@field groups? pacile.Groups|"duplicates" as in `certify`
---@field goal? table<string, number> a goal for a new rule. Without it, a rule that the model has is tested again
---@field positive? string|number as in `certify`

---Certifies `predict` on rows that played no part in making or choosing the model. The second result is a copy of the
---model that carries the certificate.
---@param given pacile.Model
---@param data pacile.Data
---@param options? pacile.FreshOptions
---@return pacile.Certificate certificate
---@return pacile.Model certified the same model, carrying that certificate and the rule of a new goal
function measure.model(given, data, options)
  local state, settings = model.parts(given), check.settings("model:certify", options, MODEL_RULES)
  ---@cast state pacile.ModelState
  goal.check_settings(settings)
  local loss, aligned = protocol.of(state.loss), predict.examples(state, data)
  local all, digests = cut.grouped(aligned, settings.groups), digest.rows(aligned)
  local overlap = measure.check_fresh("model:certify", state, aligned, digests)
  -- An earlier certificate may have a say in how ties fall.
  state.certificate = nil
  local held, found, share = all, nil, nil
  if settings.goal then
    held, found, share = pursue_on(state, all, settings)
  elseif state.rule then
    found, share = goal.test(state, held, settings.delta), goal.MAIN_SHARE
  end
  local issued = measure.certify({
    loss = loss,
    outputs = predict.outputs(rules.committed(state), dataset.raw(held)),
    held = held,
    all = all,
    goal = found,
    share = share,
    assumptions = { UNSEEN },
    warnings = warnings.list(all, loss, overlap, warnings.of_copies(all, digests, {})),
  }, settings)
  if settings.goal then
    return issued, model.certified(model.new(state), issued, fingerprint.including(state.fingerprint, aligned))
  end
  return issued, model.certified(given, issued)
end

local LOSSES_RULES = { delta = measure.rules.delta, range = check.default(check.range, { 0, 1 }) }

---Certifies any predictor from its loss on each of some fresh rows. `range` is the greatest possible loss, 1 by
---default, or the least and the greatest.
---@param losses any a list of numbers, or a matrix of one column
---@param options? { delta?: number, range?: number|number[] }
---@return pacile.Certificate
function measure.of_losses(losses, options)
  local settings = check.settings("pacile.certify_losses", options, LOSSES_RULES)
  local column = core.matrix.is_matrix(losses) and losses or core.matrix.column(losses, "the losses")
  local m, width = column:shape()
  if m == 0 then
    check.fail("pacile.certify_losses: the list of losses is empty")
  elseif width ~= 1 then
    check.fail("pacile.certify_losses takes one loss for each row, not %d", width)
  end
  local given = { name = "given", title = "loss", range = settings.range, output = "value" }
  return issue(given, {
    delta = settings.delta,
    method = "holdout",
    predictor = "mean",
    inequality = inequality.of_losses(inequality.unit_losses(column, settings.range), settings.delta),
    empirical_risk = column:mean(),
    m = m,
    kl = 0,
    assumptions = { UNSEEN },
  })
end

return measure
