-- Certificates: a bound, what it covers, and the numbers from which a reader can compute it again.
local check = require "pacile.support.check"
local json = require "pacile.support.json"
local sealed = require "pacile.support.sealed"
local wording = require "pacile.model.certificate.wording"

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

---@class pacile.GoalCertificate
---@field name "recall"|"precision"|"coverage"|"error"
---@field asked number
---@field met boolean
---@field supported number the level that is certified: `asked` if that is met
---@field measured number
---@field m integer the rows, or groups, that count for it
---@field cost number as measured, not certified
---@field cost_meaning string
---@field positive? string the class that it is about
---@field more_rows? integer about how many would meet it
---@field inequality? pacile.Inequality on the share of misses

---@class pacile.Certificate
---@field bound number
---@field delta number
---@field loss string its name
---@field loss_title string
---@field range number[] the least and greatest loss
---@field method "holdout"|"pac_bayes"|"progressive"
---@field predictor "mean"|"gibbs" what `predict` runs, or what `sample` does
---@field goal? pacile.GoalCertificate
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
  method = required(check.one_of("holdout", "pac_bayes", "progressive")),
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
  goal = check.record {
    name = required(check.one_of("recall", "precision", "coverage", "error")),
    asked = required(check.number),
    met = required(check.boolean),
    supported = required(check.number),
    measured = required(check.number),
    m = required(check.whole(0)),
    cost = required(check.number),
    cost_meaning = required(check.string),
    positive = check.string,
    more_rows = check.whole(1, 1 << 53),
    inequality = inequality,
  },
  inequality = required(inequality),
  sampling = inequality,
}

local class = sealed.class {
  name = "certificate",
  fields = check.sorted_keys(FIELDS),
  -- Format 1 had no warnings.
  computed = { warnings = function(fields) return sealed.copy(fields.warnings or {}) end },
  methods = Certificate,
  describe = wording.describe,
}

---@type fun(certificate: pacile.Certificate): table
certificate.fields = class.state
certificate.rule = class.rule

---Takes a certificate from a saved file.
certificate.saved = check.rule("a certificate", check.table.accepts, function(fields, what)
  return class.new(check.settings(what, fields, FIELDS))
end)

---@param fields table
---@return pacile.Certificate
function certificate.new(fields)
  return check.value("the certificate", fields, certificate.saved)
end

---The fields as one line of JSON.
---@return string
function Certificate:to_json()
  return json.encode(class.state(self))
end

return certificate
