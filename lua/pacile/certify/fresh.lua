-- Certificates for one fixed predictor, from its losses on rows that it has not seen.
local answers = require "pacile.answers"
local certificate = require "pacile.certify.certificate"
local check = require "pacile.check"
local core = require "pacile.core"
local head = require "pacile.model.head"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local schema = require "pacile.data.schema"

local fresh = {}

fresh.rules = { delta = check.default(check.probability, 0.05), per_label = check.default(check.boolean, false) }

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
function fresh.unit_losses(losses, range)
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
function fresh.best_stake(unit, m, delta)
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
function fresh.main_delta(loss, settings)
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
function fresh.labels(names, risks, delta, inequality_for)
  local labels = {}
  for label, risk in ipairs(risks) do
    local inequality = inequality_for(label, delta / #risks)
    local bound = certificate.evaluate(inequality)
    labels[label] = { name = names[label], bound = bound, empirical_risk = risk, inequality = inequality }
  end
  return labels
end

local function label_certificates(outputs, y, names, delta)
  local differences, m = outputs - y, y:shape()
  local errors = core.matrix.multiply_cells(differences, differences):column_sums()
  return fresh.labels(names, (errors / m):row(1), delta, function(label, share)
    return binomial(errors:get(1, label), m, share)
  end)
end

---The loss of the best constant prediction on these answers: the one that decodes their mean embedding.
---@param loss pacile.LossDefinition
---@param y pacile.Answers
---@return number
function fresh.baseline(loss, y)
  local coordinates = head.coordinates(loss, y, true)
  local best = loss.decode(head.expand(coordinates, coordinates.targets:column_means()))
  return answers.in_blocks(answers.count(y), loss.dimension, function(first, last)
    local repeated = {}
    for row = 1, last - first + 1 do
      repeated[row] = type(best) == "table" and best[1] or 1
    end
    return loss.values(type(best) == "table" and repeated or best:select_rows(repeated), answers.slice(y, first, last))
  end):mean()
end

---@class pacile.Measurement
---@field loss pacile.LossDefinition
---@field outputs any
---@field y any
---@field label_names string[]
---@field stake? number chosen without these rows; a fixed mixture is used otherwise

---@param measurement pacile.Measurement
---@param settings { delta: number, per_label: boolean }
---@param fields table further fields of the certificate
---@return pacile.Certificate
function fresh.certify(measurement, settings, fields)
  local loss, y = measurement.loss, measurement.y
  local delta, losses = fresh.main_delta(loss, settings), loss.values(measurement.outputs, y)
  local unit, m = fresh.unit_losses(losses, loss.range), losses:shape()
  return certificate.new(loss, check.merge(fields, {
    delta = settings.delta,
    method = "holdout",
    predictor = "mean",
    empirical_risk = losses:mean(),
    m = m,
    kl = 0,
    inequality = loss.binary and binomial(unit:sum(), m, delta) or betting(unit, delta, measurement.stake),
    labels = settings.per_label and label_certificates(measurement.outputs, y, measurement.label_names, delta) or nil,
  }))
end

---@param state pacile.ModelState
---@param data pacile.Data
---@param options? table
---@return pacile.Certificate
function fresh.of_model(state, data, options)
  local settings = check.settings("model:certify", options, fresh.rules)
  local loss, x, y = protocol.of(state.loss), predict.examples(state, data)
  if state.trained_on and state.trained_on[rawget(data, "x")] then
    check.fail("model:certify needs fresh rows, but the model learnt from these; pacile.certify splits them for you")
  end
  local names = schema.label_names(state.schema)
  local outputs = predict.outputs(check.merge(state, { certificate = false }), x)
  local measurement = { loss = loss, outputs = outputs, y = y, label_names = names }
  return fresh.certify(measurement, settings, {
    baseline = fresh.baseline(loss, y),
    assumptions = { UNSEEN },
  })
end

local LOSSES_RULES = { delta = fresh.rules.delta, range = check.default(check.range, { 0, 1 }) }

---Certifies any predictor from its loss on each of some fresh rows.
---@param losses any a list of numbers, or a matrix of one column
---@param options? { delta?: number, range?: number|number[] }
---@return pacile.Certificate
function fresh.of_losses(losses, options)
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
    inequality = betting(fresh.unit_losses(column, settings.range), settings.delta),
    empirical_risk = column:mean(),
    m = m,
    kl = 0,
    assumptions = { UNSEEN },
  })
end

return fresh
