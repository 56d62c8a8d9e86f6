-- A certificate in words.
local core = require "pacile.core"

local wording = {}

local function short(value)
  return core.format_number(value, "g", 4)
end

---Four digits, rounded so that the printed claim is never stronger than the proven one.
---@param value number
---@return string
function wording.at_most(value)
  local unit = value ~= 0 and 10 ^ (math.floor(math.log(math.abs(value), 10)) - 3) or 0
  return short(unit > 1e-300 and math.ceil(value / unit) * unit or value)
end

local at_most = wording.at_most

---The same for a lower bound.
---@param value number
---@return string
function wording.at_least(value)
  return value > 0 and at_most(-value):sub(2) or "0"
end

---@param delta number
---@return string such as "95%"
function wording.confidence(delta)
  local percent = math.floor((1 - delta) * 1e12 + 1e-3) / 1e10
  return core.format_number(math.min(percent, 100 - 1e-10), "g", 12) .. "%"
end

---Names come from files, and must not break a line.
---@param text string
---@return string
local function printable(text)
  return (text:gsub("[\0-\31\127]", " "))
end

-- By the goal, the method or the predictor, whichever is here first.
local COVERS = {
  coverage = "its best single guess: a class that each set has, or the middle of each interval",
  error = "its best guess on every row, as if it never abstained",
  progressive = "the predictor that picks one stage's model at random for each row (`sample`), not any one stage",
  mean = "the deterministic predictor that `predict` runs",
  gibbs = "the Gibbs predictor (`sample`), on average over its draws from the posterior, not any one draw",
}

---The predictor that the bound is about.
---@param fields pacile.Certificate
---@return string
function wording.covers(fields)
  return fields.loss == "given" and "the predictor that made these losses"
    or COVERS[fields.goal and fields.goal.name]
    or fields.given and ("the model whose outputs are in the column%s %s%s"):format(fields.given[2] and "s" or "",
      printable(table.concat(fields.given, ", ")), fields.goal and ", under that rule" or "")
    or COVERS[fields.method] or COVERS[fields.predictor]
end

---Whether a threshold trades the loss away for a goal, on purpose.
---@param fields pacile.Certificate
---@return boolean
function wording.is_traded(fields)
  return fields.goal ~= nil and not COVERS[fields.goal.name]
end

---What the claim is about, such as "for a new customer".
---@param fields pacile.Certificate
---@return string
function wording.scope(fields)
  return printable(fields.scope or fields.grouped and "for a new group" or "on new data")
end

---@param holder pacile.Certificate|pacile.SubgroupCertificate
---@return pacile.GoalCertificate[]
function wording.goals(holder)
  return holder.goals or { holder.goal }
end

---What a goal is about, such as 'recall of "yes"'.
---@param fields pacile.Certificate
---@param goal? pacile.GoalCertificate by default the first
---@return string
function wording.goal_title(fields, goal)
  goal = goal or fields.goal --[[@as pacile.GoalCertificate]]
  local name = goal.name == "false_positive_rate" and "false-positive rate" or goal.name
  return name == "error" and fields.loss_title .. " when it answers"
    or goal.positive and ('%s of "%s"'):format(name, printable(goal.positive))
    or name == "coverage" and name or name .. " of a row's labels"
end

---The level that is certified, such as "at least 0.9".
---@param goal pacile.GoalCertificate
---@return string
function wording.goal_level(goal)
  local is_upper = goal.name == "error" or goal.name == "false_positive_rate"
  local round = goal.supported == goal.asked and core.format_number or is_upper and at_most or wording.at_least
  return (is_upper and "at most " or "at least ") .. round(goal.supported)
end

---@param fields pacile.Certificate
---@param goal pacile.GoalCertificate
---@param say fun(format: string, ...: any)
local function describe_goal(fields, goal, say)
  local claim = ("%s is %s"):format(wording.goal_title(fields, goal), wording.goal_level(goal))
  claim = fields.by and ("%s in each subgroup by %s"):format(claim, printable(fields.by)) or claim
  claim = (fields.grouped or fields.period) and claim .. " " .. wording.scope(fields) or claim
  if goal.met then
    say("The goal is met: %s, with %s confidence.", claim, wording.confidence(fields.delta))
  else
    say("The goal of %s is not met. With %s confidence, these rows show only that %s.", core.format_number(goal.asked),
      wording.confidence(fields.delta), claim)
  end
  if goal.rule then
    say("  Rule:      %s", printable(goal.rule))
  end
  local units = fields.grouped and "groups" or "rows"
  say("  Measured:  %s", goal.m > 0 and ("%s on the %d %s that count"):format(short(goal.measured), goal.m, units)
    or ("nothing, as no %s count"):format(units))
  say("  Cost:      %s is %s, as measured", printable(goal.cost_meaning), short(goal.cost))
  if goal.more_rows then
    say("  To meet it takes about %d more rows like these.", goal.more_rows)
  end
end

---@param fields pacile.Certificate
---@param say fun(format: string, ...: any)
local function describe_subgroups(fields, say)
  local units, unmet = fields.grouped and "groups" or "rows", {}
  say("By %s, with the same confidence in all claims together:", printable(fields.by))
  for _, own in ipairs(fields.subgroups) do
    local name = printable(own.name)
    say("  %s: %s", name, own.m == 0 and "no rows to measure on" or ("%s at most %s (measured %s on %d %s)"):format(
      fields.loss_title, at_most(own.bound), short(own.empirical_risk), own.m, units))
    for place, goal in ipairs(wording.goals(own)) do
      say("      %s %s (%d count)%s%s", wording.goal_title(fields, goal), wording.goal_level(goal), goal.m,
        goal.met and "" or ", not met", place == 1 and goal.rule and "; " .. printable(goal.rule) or "")
    end
    unmet[#unmet + 1] = own.goal and not own.goal.met and name or nil
  end
  if unmet[1] then
    say("  The rows are too few, or the scores too weak, to meet the goal in: %s.", table.concat(unmet, ", "))
  end
  say("  Any other subgroup has no guarantee%s.", fields.goal and ", and gets the safest of these thresholds" or "")
end

---@param fields pacile.Certificate
---@return string
function wording.describe(fields)
  local lines = {}
  local function say(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  local units = fields.grouped and "groups" or "rows"
  local goals = wording.goals(fields)
  if goals[2] and not fields.goal.met then
    say("No threshold is shown to meet all the goals. This is how near the rows come:")
  end
  for _, goal in ipairs(goals) do
    describe_goal(fields, goal, say)
  end
  say("Expected %s %s is at most %s, with %s confidence%s.", fields.loss_title, wording.scope(fields),
    at_most(fields.bound), wording.confidence(fields.delta),
    (goals[2] or fields.by) and " in all claims together" or fields.goal and " in both claims together" or "")
  if fields.period then
    say("  Future:    not covered. The bound carries on only while the source stays as it was in that period;")
    say("             `pacile monitor` watches for a change")
  end
  if fields.loss_meaning then
    say("  Loss:      %s", fields.loss_meaning)
  end
  say("  Covers:    %s", wording.covers(fields))
  if fields.method == "progressive" then
    say("  `predict`: not covered; it runs the last stage's model")
    say("  Measured:  %s on %d %s, each before any model had learnt from it", short(fields.empirical_risk), fields.m,
      units)
  elseif fields.predictor == "gibbs" then
    local implied = fields.mean_bound and "at most " .. at_most(fields.mean_bound) .. ", by a factor of two"
    say("  `predict`: %s", implied or "not covered")
    say("  Measured:  %s on %d %s, with a KL divergence of %s from the prior", short(fields.empirical_risk),
      fields.m, units, short(fields.kl))
  else
    say("  Measured:  %s on %d %s%s", short(fields.empirical_risk), fields.m, units,
      fields.given and "" or " that it did not learn from")
  end
  if fields.row_risk and short(fields.row_risk) ~= short(fields.empirical_risk) then
    say("             %s per row, which gives more weight to large groups", short(fields.row_risk))
  end
  if fields.baseline then
    say("  Baseline:  the best constant prediction has a loss of %s%s", short(fields.baseline),
      fields.beats_baseline and ", and the model beats it" or "")
  end
  for index, note in ipairs(fields.notes or {}) do
    say("  %-10s %s", index == 1 and "Notes:" or "", printable(note))
  end
  for index, assumption in ipairs(fields.assumptions) do
    say("  %-10s %s", index == 1 and "Assumes:" or "", assumption)
  end
  for index, label in ipairs(fields.labels or {}) do
    say("  %-10s %s is wrong with a chance of at most %s (measured %s)", index == 1 and "Labels:" or "",
      printable(label.name), at_most(label.bound), short(label.empirical_risk))
  end
  if fields.subgroups then
    describe_subgroups(fields, say)
  end
  local is_traded = wording.is_traded(fields)
  if fields.baseline and fields.bound >= fields.baseline and not is_traded then
    say("The bound is no better than that constant prediction, so it does not show that the model has learnt anything.")
  elseif fields.beats_baseline == false and not is_traded then
    say("The bound is below that constant's measured loss, but so close that the gap may be chance.")
  end
  for _, warning in ipairs(fields.warnings or {}) do
    say("Warning: %s", printable(warning))
  end
  return table.concat(lines, "\n")
end

return wording
