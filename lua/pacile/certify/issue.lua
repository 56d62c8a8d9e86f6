-- Makes a certificate. Its bound is not given but derived, so it always matches the recorded inequality.
local answers = require "pacile.data.answers"
local certificate = require "pacile.model.certificate"
local check = require "pacile.support.check"
local inequality = require "pacile.certify.inequality"

---What a method has found: the fields of a certificate, but for those that follow from them and the loss.
---@class pacile.Finding
---@field delta number
---@field method string
---@field predictor string
---@field inequality pacile.Inequality
---@field empirical_risk number
---@field m integer
---@field kl number
---@field assumptions string[] beyond the usual ones
---@field warnings? string[]
---@field seed? integer
---@field unit pacile.UnitKind
---@field scope string
---@field notes? string[]
---@field row_risk? number
---@field baseline? number
---@field beats_baseline? boolean
---@field mean_bound? number
---@field labels? pacile.LabelCertificate[]
---@field goal? pacile.GoalCertificate
---@field by? string
---@field given? string[]
---@field sampling? pacile.Inequality

local SOURCES = {
  row = "the rows are independent, and new data comes from the same source",
  group = "the groups are independent, and new ones come from the same source; a group's loss is its rows' mean",
  period = "the rows are in order of time; they need not be independent",
}

---@param loss table
---@param finding pacile.Finding
---@return string[]
local function assumptions_for(loss, finding)
  local list = {
    SOURCES[finding.unit],
    "this is the only try on these rows, not the best of several seeds or settings",
  }
  if loss.output == "value" then
    list[#list + 1] = ("the loss was fixed in advance, and on no row can it leave the range from %s to %s"):format(
      check.show(loss.range[1]), check.show(loss.range[2]))
  end
  if finding.by and finding.unit ~= "row" then
    list[#list + 1] = "the list of subgroups was fixed in advance"
  end
  if loss.decode and loss.name ~= "given" then
    list[#list + 1] = ("the lists of columns and of %s were fixed in advance"):format(answers.of_loss(loss).plural)
  end
  return table.move(finding.assumptions, 1, #finding.assumptions, #list + 1, list)
end

---@param loss table a loss's definition, or its name, title, range and output
---@param finding pacile.Finding
---@return pacile.Certificate
return function(loss, finding)
  local fields = check.merge(finding)
  fields.bound = inequality.rescale(inequality.evaluate(finding.inequality), loss.range)
  fields.mean_bound = finding.predictor == "mean" and fields.bound or finding.mean_bound
  fields.loss, fields.loss_title, fields.loss_meaning, fields.range = loss.name, loss.title, loss.meaning, loss.range
  fields.assumptions, fields.warnings = assumptions_for(loss, finding), finding.warnings or {}
  return certificate.new(fields)
end
