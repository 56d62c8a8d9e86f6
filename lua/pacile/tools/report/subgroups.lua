-- The part of a report with each subgroup's bound, and what is shown of the goals in it.
local charts = require "pacile.tools.report.charts"
local goals = require "pacile.tools.report.goals"
local html = require "pacile.tools.report.html"
local map = require("pacile.math.batch").map
local numbers = require "pacile.tools.report.numbers"
local wording = require "pacile.model.certificate.wording"

local element, plain = html.element, numbers.plain

---@param certificate pacile.Certificate
---@param goal pacile.GoalCertificate
---@param place integer among the goals
---@return pacile.Html
local function goal_table(certificate, goal, place)
  local words = goals.words(certificate, goal)
  return {
    element("h3", ("The %s, where the goal is %s"):format(words.title, words.format(goal.asked))),
    html.table({ "Subgroup", "Cases", "Measured", "Certified" }, map(certificate.subgroups, function(subgroup)
      local own = wording.goals(subgroup)[place]
      return { { subgroup.name, place == 1 and own and own.rule and element("div.faint", own.rule) or false },
        plain(own and own.m or 0), own and own.m > 0 and words.format(own.measured) or "–",
        { { own and goals.words(certificate, own).level or false,
          not (own and own.met) and element("div.unmet", "not met") } } }
    end)),
  }
end

---@param certificate pacile.Certificate
---@return pacile.Html
return function(certificate)
  local format, units = numbers.for_loss(certificate.loss_title), certificate.grouped and "groups" or "rows"
  return certificate.subgroups ~= nil and html.section("Subgroups by " .. certificate.by, {
    element("p.lead", ("Each subgroup has its own bound on the %s, and all the claims hold together. A small subgroup "
      .. "has a looser bound. One that is not listed has no guarantee."):format(certificate.loss_title)),
    charts.bars(map(certificate.subgroups, function(own)
      local measured = own.m > 0 and ("measured %s on %s %s"):format(format(own.empirical_risk), plain(own.m), units)
      return { label = { own.name, element("span.faint", (" (%s)"):format(measured or "nothing to measure on")) },
        value = own.bound, text = "at most " .. numbers.at_most(format, own.bound), class = "certified" }
    end), math.min(0, certificate.range[1])),
    map(certificate.goals, function(goal, place)
      return goal_table(certificate, goal, place)
    end),
  }, "certified")
end
