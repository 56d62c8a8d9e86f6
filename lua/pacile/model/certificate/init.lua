-- Certificates: a bound, what it covers, and the numbers from which a reader can compute it again.
local check = require "pacile.support.check"
local json = require "pacile.support.json"
local sealed = require "pacile.support.sealed"
local wording = require "pacile.model.certificate.wording"

local certificate = {}

---It gives the bound again as `pacile.bound[name](settings)(evidence)`, on the loss rescaled to [0, 1].
---@class pacile.Inequality
---@field name string as in `pacile.bound`
---@field settings table what was fixed before the rows
---@field evidence table what the rows gave

---@class pacile.LabelCertificate
---@field name string the label
---@field bound number the bound on the chance that it is wrong
---@field empirical_risk number its measured error rate
---@field inequality pacile.Inequality how it was bounded

---@class pacile.GoalCertificate
---@field name "recall"|"precision"|"false_positive_rate"|"coverage"|"error" the kind of goal
---@field asked number the level asked for
---@field met boolean whether the held-out rows show it
---@field supported number the level that is certified: `asked`, or the weaker one that the rows do show
---@field measured number the level on the held-out rows, or the worst level if none counted
---@field m integer the rows, or groups, that count for it
---@field cost number what the goal costs, as measured. It is not certified
---@field cost_meaning string that cost in words
---@field positive? string the class that it is about
---What the rule compares with, unless that differs by subgroup: a given score, or else the model's own confidence.
---For an interval around a given prediction, it is the half-width.
---@field threshold? number
---@field rule? string for given outputs, the rule in words
---@field more_rows? integer about how many more rows would meet it, if it seems within reach
---@field inequality? pacile.Inequality the bound on the share of misses

---@class pacile.SubgroupCertificate
---@field name string its value in the column `by`
---@field m integer its rows, or the groups that have any
---@field empirical_risk number its measured loss, or the worst if it had no rows to measure on
---@field bound number on its expected loss
---@field inequality? pacile.Inequality how it was bounded
---@field goal? pacile.GoalCertificate what was shown of a goal in it
---@field goals? pacile.GoalCertificate[] each goal, if there are several

---It can't be changed. `tostring` gives it in words, with its bounds rounded upward.
---@class pacile.Certificate
---@field bound number the expected loss on new data is at most this
---@field delta number the chance that the claim is wrong
---@field loss string the loss's name
---@field loss_title string its name in words
---@field range number[] the least and greatest loss
---@field method "holdout"|"pac_bayes"|"progressive" as given
---@field predictor "mean"|"gibbs" "mean" if the claim is about `predict`, and "gibbs" if about `sample`
---@field goal? pacile.GoalCertificate what was shown of a goal. With several it is the first, and `met` is about all
---@field goals pacile.GoalCertificate[] each goal
---@field by? string the column that names the subgroups
---@field subgroups? pacile.SubgroupCertificate[] their claims, which all hold together with the main one
---@field given? string[] the columns that hold another model's outputs, if it is about those
---@field empirical_risk number the measured loss
---@field m integer the rows, or groups, that the bound was computed on
---@field unit pacile.UnitKind what the claim is about: a new "row", a new "group", or the "period" that was measured
---@field scope string the same in words, such as "for a new customer"
---@field period? { first: string|number, last: string|number } the times that it runs between; dates are in ISO 8601
---@field row_risk? number with groups, the measured loss as a mean over rows
---@field copies? true set if the rows have copies
---@field notes string[] what was done about groups, copies and columns that give the answer away
---@field grouped? true set if the claim is about a new group's mean loss
---@field loss_meaning? string what the loss is, where its name could mislead
---@field warnings string[] what may make it say less than it seems to
---Whether a test at level δ shows it to beat every constant. A bound just below `baseline` does not.
---@field beats_baseline? boolean
---@field kl number the divergence paid; 0 but for PAC-Bayes
---@field baseline? number the best constant prediction's loss
---@field seed? integer as given
---@field assumptions string[] what the claim takes on trust
---@field mean_bound? number a bound for `predict`, where one follows from a Gibbs predictor's
---@field labels? pacile.LabelCertificate[] with `per_label`, each label's bound
---@field inequality pacile.Inequality how the bound was computed
---How a sampled Gibbs risk was bounded. Under `betting`, the log risk is its value times −ln(1 − stake).
---@field sampling? pacile.Inequality
local Certificate = {}

local required = check.required
local inequality = check.record {
  name = required(check.string),
  settings = required(check.table),
  evidence = required(check.table),
}

local time = check.either(check.string, check.number)

local goal = check.record {
  name = required(check.one_of("recall", "precision", "false_positive_rate", "coverage", "error")),
  asked = required(check.number),
  met = required(check.boolean),
  supported = required(check.number),
  measured = required(check.number),
  m = required(check.whole(0)),
  cost = required(check.number),
  cost_meaning = required(check.string),
  positive = check.string,
  threshold = check.number,
  rule = check.string,
  more_rows = check.whole(1, 1 << 53),
  inequality = inequality,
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
  unit = check.one_of("row", "group", "period"),
  scope = check.string,
  period = check.record { first = required(time), last = required(time) },
  row_risk = check.number,
  copies = check.boolean,
  notes = check.list_of(check.string),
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
  goal = goal,
  goals = check.list_of(goal),
  by = check.string,
  subgroups = check.list_of(check.record {
    name = required(check.string),
    m = required(check.whole(0)),
    empirical_risk = required(check.number),
    bound = required(check.number),
    inequality = inequality,
    goal = goal,
    goals = check.list_of(goal),
  }),
  given = check.list_of(check.string),
  inequality = required(inequality),
  sampling = inequality,
}

local class = sealed.class {
  name = "certificate",
  fields = check.sorted_keys(FIELDS),
  -- Earlier formats lack these.
  computed = {
    warnings = function(fields) return sealed.copy(fields.warnings or {}) end,
    notes = function(fields) return sealed.copy(fields.notes or {}) end,
    unit = function(fields) return fields.unit or fields.grouped and "group" or "row" end,
    scope = wording.scope,
    goals = function(fields) return sealed.copy(wording.goals(fields)) end,
  },
  methods = Certificate,
  describe = wording.describe,
}

---@type fun(certificate: pacile.Certificate): table
certificate.fields = class.state
certificate.validator = class.validator

---Takes a certificate from a saved file.
certificate.saved = check.validator("a certificate", check.table.accepts, function(fields, what)
  if fields.subgroups and not fields.by then
    check.fail("%s has subgroups, but does not say by which column", what)
  end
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
