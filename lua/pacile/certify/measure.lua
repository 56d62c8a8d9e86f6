-- Certificates for one fixed predictor, from its losses on rows that it has not seen.
local baseline = require "pacile.certify.baseline"
local check = require "pacile.support.check"
local core = require "pacile.core"
local cut = require "pacile.data.cut"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local fingerprint = require "pacile.model.fingerprint"
local groups = require "pacile.data.groups"
local inequality = require "pacile.certify.inequality"
local issue = require "pacile.certify.issue"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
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
local function label_certificates(outputs, held, delta)
  local differences = outputs - held.y
  local errors = groups.means(core.matrix.multiply_cells(differences, differences), held.groups)
  local m = errors:shape()
  return measure.labels(held.label_names, (errors:column_sums() / m):row(1), delta, function(label, share)
    local own = errors:select_columns { label }
    return held.groups and inequality.of_losses(own, share) or inequality.binomial(own:sum(), m, share)
  end)
end

---@class pacile.Measurement
---@field loss pacile.LossDefinition
---@field outputs any
---@field held pacile.Data the rows of those outputs, in the model's columns
---@field all pacile.Data the same with the rows learnt from, for the baseline
---@field stake? number chosen without these rows; a fixed mixture is used otherwise
---@field seed? integer
---@field assumptions string[] beyond the usual ones
---@field warnings string[]

---@param measurement pacile.Measurement
---@param settings { delta: number, per_label: boolean }
---@return pacile.Certificate
function measure.certify(measurement, settings)
  local loss, held = measurement.loss, measurement.held
  local delta = measure.main_delta(loss, settings)
  local losses = unlisted.values(loss, measurement.outputs, held.y, dataset.unlisted(held))
  local unit = groups.means(inequality.unit_losses(losses, loss.range), held.groups)
  local m = unit:shape()
  -- A group's mean loss is not 0 or 1, even where each row's is.
  local main = loss.binary and not held.groups and inequality.binomial(unit:sum(), m, delta)
    or inequality.of_losses(unit, delta, measurement.stake)
  local constant, is_beaten = baseline.compare(loss, measurement.all, main, settings.delta)
  return issue(loss, {
    delta = settings.delta,
    method = "holdout",
    predictor = "mean",
    empirical_risk = groups.means(losses, held.groups):mean(),
    m = m,
    grouped = held.groups and true,
    kl = 0,
    inequality = main,
    baseline = constant,
    beats_baseline = is_beaten,
    labels = settings.per_label and label_certificates(measurement.outputs, held, delta) or nil,
    seed = measurement.seed,
    assumptions = measurement.assumptions,
    warnings = measurement.warnings,
  })
end

---`model:certify`: certifies `predict` on rows that played no part in making or choosing the model.
---@param given pacile.Model
---@param data pacile.Data
---@param options? { delta?: number, per_label?: boolean, groups?: pacile.Groups|"duplicates" }
---@return pacile.Certificate certificate
---@return pacile.Model certified the same model, carrying that certificate
function measure.model(given, data, options)
  local state, settings = model.parts(given), check.settings("model:certify", options, measure.rules)
  ---@cast state pacile.ModelState
  local loss, aligned, raw = protocol.of(state.loss), predict.examples(state, data)
  local held, digests = cut.grouped(aligned, settings.groups), digest.rows(aligned)
  if fingerprint.is_same(state.fingerprint, digests) then
    check.fail("model:certify needs fresh rows, but the model learnt from these; pacile.certify splits them for you")
  end
  -- An earlier certificate may have a say in how ties fall.
  state.certificate = nil
  local issued = measure.certify({
    loss = loss,
    outputs = predict.outputs(state, raw),
    held = held,
    all = held,
    assumptions = { UNSEEN },
    warnings = warnings.list(held, loss, fingerprint.overlap(state.fingerprint, aligned, digests),
      warnings.of_copies(held, digests, {})),
  }, settings)
  return issued, model.certified(given, issued)
end

local LOSSES_RULES = { delta = measure.rules.delta, range = check.default(check.range, { 0, 1 }) }

---Certifies any predictor from its loss on each of some fresh rows.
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
