-- Certificates: a bound, what it covers, and the numbers from which a reader can compute it again.
local bounds = require "pacile.math.bound"
local check = require "pacile.support.check"
local core = require "pacile.core"
local json = require "pacile.support.json"
local sealed = require "pacile.support.sealed"

local certificate = {}

---pacile.bound[name](settings)(evidence), on a loss rescaled to [0, 1].
---@class pacile.Inequality
---@field name string
---@field settings table
---@field evidence table

---@class pacile.LabelCertificate
---@field name string
---@field bound number on the chance that this label is wrong
---@field empirical_risk number
---@field inequality pacile.Inequality

---@class pacile.Certificate
---@field bound number
---@field delta number
---@field loss string its name
---@field loss_title string
---@field range number[] the least and greatest loss
---@field method "holdout"|"pac_bayes"
---@field predictor "mean"|"gibbs"
---@field empirical_risk number
---@field m integer the rows, or groups, that the bound was computed on
---@field grouped? true the claim is about a new group's mean loss
---@field loss_meaning? string
---@field warnings string[]
---@field beats_baseline? boolean by a test at level δ
---@field kl number
---@field baseline? number the best constant prediction's loss
---@field seed? integer
---@field assumptions string[]
---@field mean_bound? number on the mean predictor's risk
---@field labels? pacile.LabelCertificate[]
---@field inequality pacile.Inequality
---@field sampling? pacile.Inequality how a sampled Gibbs risk was bounded
local Certificate = {}

local required = check.required
local inequality = check.record {
  name = required(check.string),
  settings = required(check.table),
  evidence = required(check.table),
}

local FIELDS = {
  bound = required(check.number),
  delta = required(check.probability),
  loss = required(check.string),
  loss_title = required(check.string),
  range = required(check.range),
  method = required(check.one_of("holdout", "pac_bayes")),
  predictor = required(check.one_of("mean", "gibbs")),
  empirical_risk = required(check.number),
  m = required(check.count),
  kl = required(check.non_negative),
  baseline = check.number,
  beats_baseline = check.boolean,
  grouped = check.boolean,
  loss_meaning = check.string,
  warnings = check.list_of(check.string),
  seed = check.whole(-(1 << 53), 1 << 53),
  assumptions = required(check.list_of(check.string)),
  mean_bound = check.number,
  labels = check.list_of(check.record {
    name = required(check.string),
    bound = required(check.number),
    empirical_risk = required(check.number),
    inequality = required(inequality),
  }),
  inequality = required(inequality),
  sampling = inequality,
}

---@param given pacile.Inequality
---@param share? number of its δ
---@return number
function certificate.evaluate(given, share)
  local settings = share and check.merge(given.settings, { delta = given.settings.delta * share }) or given.settings
  return bounds[given.name](settings)(given.evidence)
end

---@param delta number
---@param stake number
---@param log_risk number
---@param kl number
---@param m integer
---@return pacile.Inequality
function certificate.betting(delta, stake, log_risk, kl, m)
  local evidence = { log_risk = log_risk, kl = kl, m = m }
  return { name = "betting", settings = { delta = delta, stake = stake }, evidence = evidence }
end

---@param delta number
---@param risk number
---@param kl number
---@param m integer
---@return pacile.Inequality
function certificate.kl(delta, risk, kl, m)
  return { name = "kl", settings = { delta = delta }, evidence = { risk = risk, kl = kl, m = m } }
end

---A bound on [0, 1] in the loss's own units.
---@param bound number
---@param range number[]
---@return number
function certificate.rescale(bound, range)
  local low, high = range[1] + 0.0, range[2] + 0.0
  -- The product and the sum each round to nearest, and a bound must round up.
  local rounding = (low ~= 0 or high ~= 1) and 2 ^ -51 * math.max(math.abs(low), math.abs(high)) or 0
  return math.min(high, low + (high - low) * bound + rounding)
end

local function short(value)
  return core.format_number(value, "g", 4)
end

---Four digits, rounded so that the printed claim is never stronger than the proven one.
---@param value number
---@return string
function certificate.at_most(value)
  local unit = value ~= 0 and 10 ^ (math.floor(math.log(math.abs(value), 10)) - 3) or 0
  return short(unit > 1e-300 and math.ceil(value / unit) * unit or value)
end

local at_most = certificate.at_most

local function confidence(delta)
  local percent = math.floor((1 - delta) * 1e12 + 1e-3) / 1e10
  return core.format_number(math.min(percent, 100 - 1e-10), "g", 12) .. "%"
end

local COVERS = {
  mean = "the deterministic predictor that `predict` runs",
  gibbs = "the Gibbs predictor (`sample`), on average over its draws from the posterior, not any one draw",
}

local function describe(fields)
  local lines = {}
  local function say(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  local units = fields.grouped and "groups" or "rows"
  say("Expected %s on %s is at most %s, with %s confidence.", fields.loss_title,
    fields.grouped and "a new group" or "new data", at_most(fields.bound), confidence(fields.delta))
  if fields.loss_meaning then
    say("  Loss:      %s", fields.loss_meaning)
  end
  say("  Covers:    %s", fields.loss == "given" and "the predictor that made these losses" or COVERS[fields.predictor])
  if fields.predictor == "gibbs" then
    local implied = fields.mean_bound and "at most " .. at_most(fields.mean_bound) .. ", by a factor of two"
    say("  `predict`: %s", implied or "not covered")
    say("  Measured:  %s on %d %s, with a KL divergence of %s from the prior", short(fields.empirical_risk),
      fields.m, units, short(fields.kl))
  else
    say("  Measured:  %s on %d %s that it did not learn from", short(fields.empirical_risk), fields.m, units)
  end
  if fields.baseline then
    say("  Baseline:  the best constant prediction has a loss of %s%s", short(fields.baseline),
      fields.beats_baseline and ", and the model beats it" or "")
  end
  for index, assumption in ipairs(fields.assumptions) do
    say("  %-10s %s", index == 1 and "Assumes:" or "", assumption)
  end
  for index, label in ipairs(fields.labels or {}) do
    say("  %-10s %s is wrong with a chance of at most %s (measured %s)", index == 1 and "Labels:" or "",
      (label.name:gsub("[\0-\31\127]", " ")), at_most(label.bound), short(label.empirical_risk))
  end
  if fields.baseline and fields.bound >= fields.baseline then
    say("The bound is no better than that constant prediction, so it does not show that the model has learnt anything.")
  elseif fields.beats_baseline == false then
    say("The bound is below that constant's measured loss, but so close that the gap may be chance.")
  end
  for _, warning in ipairs(fields.warnings or {}) do
    say("Warning: %s", (warning:gsub("[\0-\31\127]", " ")))
  end
  return table.concat(lines, "\n")
end

local class = sealed.class {
  name = "certificate",
  fields = check.sorted_keys(FIELDS),
  -- Format 1 had no warnings.
  computed = { warnings = function(fields) return sealed.copy(fields.warnings or {}) end },
  methods = Certificate,
  describe = describe,
}

---@type fun(certificate: pacile.Certificate): table
certificate.fields = class.state

---Takes a certificate from a saved file.
certificate.saved = check.rule("a certificate", check.table.accepts, function(fields, what)
  return class.new(check.settings(what, fields, FIELDS))
end)

local OUTPUTS = { labels = "labels", class = "classes", ranking = "items", value = "possible outputs" }

---@param loss table
---@param further string[]
---@param grouped? boolean
---@return string[]
local function assumptions_for(loss, further, grouped)
  local list = {
    grouped and "the groups are independent, and new ones come from the same source; a group's loss is its rows' mean"
      or "the rows are independent, and new data comes from the same source",
    "this is the only try on these rows, not the best of several seeds or settings",
  }
  if loss.output == "value" then
    list[#list + 1] = ("the loss was fixed in advance, and on no row can it leave the range from %s to %s"):format(
      check.show(loss.range[1]), check.show(loss.range[2]))
  end
  if loss.decode then
    list[#list + 1] = ("the lists of columns and of %s were fixed in advance"):format(OUTPUTS[loss.output])
  end
  return table.move(further, 1, #further, #list + 1, list)
end

---The bound is not given but derived, so it always matches the recorded inequality.
---@param loss table a loss's definition, or its name, title, range and output
---@param fields table its `assumptions` are those beyond the usual ones
---@return pacile.Certificate
function certificate.new(loss, fields)
  local bound = certificate.rescale(certificate.evaluate(fields.inequality), loss.range)
  return class.new(check.settings("the certificate", check.merge(fields, {
    bound = bound,
    mean_bound = fields.predictor == "mean" and bound or nil,
    loss = loss.name,
    loss_title = loss.title,
    range = loss.range,
    assumptions = assumptions_for(loss, fields.assumptions, fields.grouped),
    loss_meaning = loss.meaning,
    warnings = fields.warnings or {},
  }), FIELDS))
end

---The fields as one line of JSON.
---@return string
function Certificate:to_json()
  return json.encode(class.state(self))
end

return certificate
