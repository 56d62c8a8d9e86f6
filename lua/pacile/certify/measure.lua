-- Certificates for one fixed predictor, from its losses on rows that it has not seen.
local baseline = require "pacile.certify.baseline"
local certificate = require "pacile.model.certificate"
local check = require "pacile.support.check"
local core = require "pacile.core"
local cut = require "pacile.data.cut"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local fingerprint = require "pacile.model.fingerprint"
local groups = require "pacile.data.groups"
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

-- Stakes to mix when nothing has been set aside to choose one on. Their odds u/(1 − u) run from 1/128 to 512.
local MIXED_STAKES = {}
for power = -7, 9, 2 do
  MIXED_STAKES[#MIXED_STAKES + 1] = 2 ^ power / (1 + 2 ^ power)
end

---Losses rescaled to [0, 1]. One outside the range is refused.
---@param losses pacile.Matrix
---@param range number[]
---@return pacile.Matrix
function measure.unit_losses(losses, range)
  core.matrix.check_cells(losses, "the list of losses")
  local low, high = range[1] + 0.0, range[2] + 0.0
  local outside = losses:min() < low and losses:min() or losses:max() > high and losses:max()
  if outside then
    check.fail("a loss of %s is outside the range from %s to %s", check.show(outside), check.show(low),
      check.show(high))
  end
  return (losses - low) / (high - low)
end

---The stake that would give the lowest betting bound, if m new rows had losses like these.
---@param unit pacile.Matrix losses in [0, 1], from rows that the bound will not see
---@param m integer
---@param delta number
---@return number
function measure.best_stake(unit, m, delta)
  local best, least = 0.5, math.huge
  for half_power = -16, 20 do
    local stake = 1 / (1 + 2 ^ (-half_power / 2))
    local bound = (1 - math.exp(-core.gibbs.log_losses(unit, stake):mean() + math.log(delta) / m)) / stake
    if bound < least then
      best, least = stake, bound
    end
  end
  return best
end

---@param errors number
---@param m integer
---@param delta number
---@return pacile.Inequality
local function binomial(errors, m, delta)
  return { name = "binomial", settings = { delta = delta }, evidence = { errors = errors, m = m } }
end

---@param unit pacile.Matrix
---@param delta number
---@param stake? number
---@return pacile.Inequality
local function betting(unit, delta, stake)
  local m = unit:shape()
  if stake then
    return certificate.betting(delta, stake, core.gibbs.log_losses(unit, stake):mean(), 0, m)
  end
  local log_risks = {}
  for index, mixed in ipairs(MIXED_STAKES) do
    log_risks[index] = core.gibbs.log_losses(unit, mixed):mean()
  end
  local settings = { delta = delta, stakes = MIXED_STAKES }
  return { name = "betting_mixture", settings = settings, evidence = { log_risks = log_risks, m = m } }
end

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
    local inequality = inequality_for(label, delta / #risks)
    local bound = certificate.evaluate(inequality)
    labels[label] = { name = names[label], bound = bound, empirical_risk = risk, inequality = inequality }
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
    return held.groups and betting(own, share) or binomial(own:sum(), m, share)
  end)
end

---@class pacile.Measurement
---@field loss pacile.LossDefinition
---@field outputs any
---@field held pacile.Data the rows of those outputs, in the model's columns
---@field all pacile.Data the same with the rows learnt from, for the baseline
---@field stake? number chosen without these rows; a fixed mixture is used otherwise

---@param measurement pacile.Measurement
---@param settings { delta: number, per_label: boolean }
---@param fields table further fields of the certificate
---@return pacile.Certificate
function measure.certify(measurement, settings, fields)
  local loss, held = measurement.loss, measurement.held
  local delta = measure.main_delta(loss, settings)
  local losses = unlisted.values(loss, measurement.outputs, held.y, dataset.unlisted(held))
  local unit = groups.means(measure.unit_losses(losses, loss.range), held.groups)
  local m = unit:shape()
  -- A group's mean loss is not 0 or 1, even where each row's is.
  local inequality = loss.binary and not held.groups and binomial(unit:sum(), m, delta)
    or betting(unit, delta, measurement.stake)
  local constant, is_beaten = baseline.compare(loss, measurement.all, inequality, settings.delta)
  return certificate.new(loss, check.merge(fields, {
    delta = settings.delta,
    method = "holdout",
    predictor = "mean",
    empirical_risk = groups.means(losses, held.groups):mean(),
    m = m,
    grouped = held.groups and true,
    kl = 0,
    inequality = inequality,
    baseline = constant,
    beats_baseline = is_beaten,
    labels = settings.per_label and label_certificates(measurement.outputs, held, delta) or nil,
  }))
end

---@param state pacile.ModelState
---@param data pacile.Data
---@param options? table
---@return pacile.Certificate
function measure.of_model(state, data, options)
  local settings = check.settings("model:certify", options, measure.rules)
  local loss, x, _, aligned = protocol.of(state.loss), predict.examples(state, data)
  local held, digests = cut.grouped(aligned, settings.groups), digest.rows(aligned)
  if fingerprint.is_same(state.fingerprint, digests) then
    check.fail("model:certify needs fresh rows, but the model learnt from these; pacile.certify splits them for you")
  end
  local outputs = predict.outputs(check.merge(state, { certificate = false }), x)
  return measure.certify({ loss = loss, outputs = outputs, held = held, all = held }, settings, {
    assumptions = { UNSEEN },
    warnings = warnings.list(held, loss, fingerprint.overlap(state.fingerprint, aligned, digests),
      warnings.of_copies(held, digests, {})),
  })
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
  return certificate.new(given, {
    delta = settings.delta,
    method = "holdout",
    predictor = "mean",
    inequality = betting(measure.unit_losses(column, settings.range), settings.delta),
    empirical_risk = column:mean(),
    m = m,
    kl = 0,
    assumptions = { UNSEEN },
  })
end

return measure
