-- pacile.report: a certified model as one page of HTML, which needs no script and no other file.
local check = require "pacile.support.check"
local claim = require "pacile.tools.report.claim"
local curve = require "pacile.certify.goal.curve"
local goals = require "pacile.tools.report.goals"
local html = require "pacile.tools.report.html"
local models = require "pacile.model"
local record = require "pacile.tools.report.record"
local rows = require "pacile.tools.report.rows"
local style = require "pacile.tools.report.style"
local subgroups = require "pacile.tools.report.subgroups"
local units = require "pacile.data.units"

local element = html.element

---@class pacile.ReportOptions: pacile.UnitOptions
---@field title? string heads the page; by default it names the column that the model predicts
---@field progress? pacile.ProgressFunction is told how far the work has come

local VALIDATORS = check.merge(units.validators, { title = check.string, progress = check.callback })

---@param title string
---@param body pacile.Html
---@return string
local function page(title, body)
  local head = {
    element("meta", "", { charset = "utf-8" }),
    element("meta", "", { name = "viewport", content = "width=device-width, initial-scale=1" }),
    element("meta", "",
      { ["http-equiv"] = "Content-Security-Policy", content = "default-src 'none'; style-src 'unsafe-inline'" }),
    element("title", title),
    element("style", { markup = style }),
  }
  return "<!DOCTYPE html>\n" .. html.render(element("html", { element("head", head),
    element("body", { element("p.faint", title), body }) }, { lang = "en" }))
end

---A page of HTML that explains a model's certificate. With rows that have answers, it also shows the model's mistakes
---on them, the columns that matter, and where it is weakest.
---@param model pacile.Model with a certificate
---@param data? pacile.Data rows that it did not learn from
---@param options? pacile.ReportOptions
---@return string
return function(model, data, options)
  local state = models.state(check.value("pacile.report: the model", model, models.validator))
  local settings, schema = check.settings("pacile.report", options, VALIDATORS), state.schema
  local certificate = model.certificate or check.fail("pacile.report: the model has no certificate")
  ---@cast certificate pacile.Certificate
  local measured = data ~= nil and rows.measure(model, data, settings)
  local curves = measured and state.rule and rows.curves(measured)
    or check.value("pacile.report: the model's curves", state.report.goal_curves or {}, curve.saved)
  local alerts, claims, sections = {}, {}, {}
  alerts[1] = measured and measured.contradicted and "The rows given with this report contradict this claim." or nil
  for index, goal in ipairs(certificate.goals) do
    claims[index], alerts[#alerts + 1] = goals.claim(certificate, index), goals.shortfall(certificate, goal, index)
    sections[index] = goals.section(certificate, index, curves[index],
      measured and "on the rows given with this report" or "when the threshold was set")
  end
  -- A file with no header names its columns by number.
  local named = schema.items or schema
  local target = (named.target or named.tags or named.labels and #named.labels == 1 and named.labels[1] or "")
    :match("^.*[^0-9].*$")
  local title = "Certificate of a model" .. (target and " that predicts " .. target or "")
  return page(settings.title or title, {
    claim.headline(certificate, claims, alerts),
    sections,
    claim.bound(certificate, schema),
    subgroups(certificate),
    claim.labels(certificate),
    claim.terms(certificate),
    measured and rows.sections(measured),
    record(model),
  })
end
