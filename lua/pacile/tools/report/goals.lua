-- The part of a report on a goal: what was asked, what is certified, and what other thresholds would give.
local charts = require "pacile.tools.report.charts"
local check = require "pacile.support.check"
local core = require "pacile.core"
local html = require "pacile.tools.report.html"
local numbers = require "pacile.tools.report.numbers"
local wording = require "pacile.model.certificate.wording"

local goals = {}

local element = html.element

local MOST_EXCEPTED = 3

local MEANINGS = {
  recall = "Recall is the share of the true cases that the model finds.",
  precision = "Precision is the share of the cases that the model flags which are true ones.",
  coverage = "The model answers with a set or an interval. Coverage is how often that holds the true answer.",
  error = "The model gives no answer when it is unsure. The goal is about the answers that it does give.",
  false_positive_rate = "The false-positive rate is the share of the other cases that the model flags wrongly.",
}

-- Costs that the certificate names by a formula.
local COSTS = {
  ["one minus precision"] = "the share of flagged cases that are false",
  ["one minus recall"] = "the share of true cases that are missed",
}

---How a goal is written.
---@param certificate pacile.Certificate
---@param goal pacile.GoalCertificate
---@return { title: string, format: pacile.NumberFormat, level: string, cost: pacile.Axis }
function goals.words(certificate, goal)
  local format = goal.name == "error" and numbers.for_loss(certificate.loss_title) or numbers.percent
  local side, level = wording.goal_level(goal):match("^(.* )(.*)$")
  local written = format(core.read.number(level, ".") --[[@as number]])
  return {
    title = wording.goal_title(certificate, goal),
    format = format,
    level = side .. written,
    cost = { title = COSTS[goal.cost_meaning] or goal.cost_meaning,
      format = goal.name == "coverage" and numbers.plain or numbers.percent },
  }
end

---@param certificate pacile.Certificate
---@param place integer among the goals
---@return string[] subgroups in which it is not met
local function unmet_in(certificate, place)
  local unmet = {}
  for _, subgroup in ipairs(certificate.subgroups or {}) do
    local own = wording.goals(subgroup)[place]
    unmet[#unmet + 1] = not (own and own.met) and subgroup.name or nil
  end
  return unmet
end

---What holds in every subgroup may be next to nothing, because of one small one. So if others meet the goal, it is
---stated for those.
---@param certificate pacile.Certificate
---@param place integer among the goals
---@return pacile.GoalCertificate
---@return string where it holds
local function as_stated(certificate, place)
  local goal, unmet = certificate.goals[place], unmet_in(certificate, place)
  local where = certificate.by and " in each subgroup by " .. certificate.by or ""
  if not unmet[1] or #unmet == #certificate.subgroups then
    return goal, where
  end
  return check.merge(goal, { met = true, supported = goal.asked }), #unmet <= MOST_EXCEPTED
    and ("%s except %s"):format(where, table.concat(unmet, ", "))
    or (" in %d of the %d subgroups by %s"):format(#certificate.subgroups - #unmet, #certificate.subgroups,
      certificate.by)
end

---@param certificate pacile.Certificate
---@param place integer among the goals
---@return pacile.Html
function goals.claim(certificate, place)
  local goal, where = as_stated(certificate, place)
  local words = goals.words(certificate, goal)
  return { ("the %s is "):format(words.title), element("b", words.level), where }
end

---@param certificate pacile.Certificate
---@param goal pacile.GoalCertificate
---@param place integer among the goals
---@return string?
function goals.shortfall(certificate, goal, place)
  local words, unmet = goals.words(certificate, goal), unmet_in(certificate, place)
  return not goal.met and ("The goal of %s for the %s is not met%s.%s"):format(words.format(goal.asked), words.title,
    unmet[1] and " in these subgroups: " .. table.concat(unmet, ", ") or "",
    goal.more_rows and (" Meeting it takes about %s more rows."):format(numbers.plain(goal.more_rows)) or "") or nil
end

---@param certificate pacile.Certificate
---@param place integer among the goals
---@param curve? pacile.GoalCurve
---@param source? string where or when it was measured
---@return pacile.Html
function goals.section(certificate, place, curve, source)
  local goal, where = as_stated(certificate, place)
  local words = goals.words(certificate, goal)
  local outcome = where .. (certificate.goals[place].met and ", so the goal is met"
    or goal.met and ", so the goal is met only in part" or ", so the goal is not met")
  return html.section("The goal: " .. words.title, {
    element("p.lead", MEANINGS[goal.name] or false),
    html.definitions {
      { "Asked for", words.format(goal.asked) },
      { "Certified", element("b", html.sentence(words.level .. outcome)) },
      { "Rule", goal.rule and html.sentence(goal.rule) },
      { "Measured", goal.m > 0 and ("%s, on the %s %s that count"):format(words.format(goal.measured),
        numbers.plain(goal.m), certificate.grouped and "groups" or "rows") },
      { "Cost", html.sentence(("%s is %s. This is measured, not certified"):format(words.cost.title,
        words.cost.format(goal.cost))) },
    },
    curve and #curve.levels > 1 and charts.plot({ title = html.capital(words.title), format = words.format },
      { title = "Cost: " .. words.cost.title, format = words.cost.format }, {
        { x = curve.levels, y = curve.costs, style = "line", label = "Other thresholds, measured " .. source },
        { x = { goal.supported }, y = { goal.cost }, style = "certified", label = certificate.by and not goal.met
          and "The certified point, which is the weakest subgroup's" or "The certified point, which allows for luck" },
      }) or false,
  }, "certified")
end

return goals
