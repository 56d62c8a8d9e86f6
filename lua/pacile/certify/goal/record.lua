-- What a certificate says of a goal.
local check = require "pacile.support.check"
local core = require "pacile.core"
local kinds = require "pacile.certify.goal.kinds"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local search = require "pacile.certify.goal.search"
local wording = require "pacile.model.certificate.wording"

local record = {}

-- A threshold beyond this takes everything, or nothing.
local EXTREME = 1e299

---Rounds up to two digits.
---@param count number
---@return integer
local function roughly(count)
  local unit = 10 ^ math.max(0, math.floor(math.log(count, 10)) - 1)
  return math.floor(math.ceil(count / unit) * unit)
end

---@param state pacile.ModelState
---@return string?
local function positive_of(state)
  local positive = state.rule.positive
  return positive and tostring((state.schema.classes or {})[positive] or positive)
end

---A rule on given scores, so that it can be followed without pacile.
---@param state pacile.ModelState
---@param threshold number
---@return string words
---@return number threshold
local function on_own_scale(state, threshold)
  local rule, names = state.rule --[[@as pacile.DecisionRule]], (state.schema.given or {}).score or { "the score" }
  local function when(score)
    return threshold <= -EXTREME and "always" or threshold >= EXTREME and "never"
      or ("when %s is %s or more"):format(names[2] and score or names[1], core.format_number(threshold))
  end
  if rule.kind == "interval" then
    local widths = {}
    for column, line in ipairs(rule.spread) do
      widths[column] = wording.at_most(0.0 - threshold * line.size[1])
    end
    return "the prediction, plus or minus " .. table.concat(widths, ", "), 0.0 - threshold
  elseif rule.kind == "set" then
    return "gives its best guess, and another class " .. when("its score"), threshold
  elseif rule.cut and math.abs(threshold) < EXTREME then
    return ("answers %s away from %s"):format(when(), core.format_number(rule.cut)), threshold
  elseif rule.kind == "abstain" then
    return rule.spread and "answers by the size of the prediction" or "answers " .. when("its guess's score"), threshold
  end
  if rule.positive and math.abs(threshold) >= EXTREME then
    return ('%s says "%s"'):format(when(), positive_of(state)), threshold
  end
  return rule.positive and ('says "%s" %s'):format(positive_of(state), when(names[rule.positive]))
    or "gives a label " .. when("its score"), threshold
end

---@param goals pacile.GoalCertificate[]
---@return { goal: pacile.GoalCertificate, goals?: pacile.GoalCertificate[] }
local function as_fields(goals)
  local first = check.merge(goals[1])
  for _, own in ipairs(goals) do
    first.met = first.met and own.met
  end
  return { goal = first, goals = goals[2] and goals }
end

---The fields `goal` and `goals`, of a certificate or of one subgroup.
---@param state pacile.ModelState with the rule
---@param choice pacile.Choice
---@param costs number[] of each goal
---@param rows integer all that the user gave
---@return table
function record.of(state, choice, costs, rows)
  local range, goals, words, threshold = protocol.of(state.loss).range, {}, nil, choice.threshold
  if state.head.kind == "given" then
    words, threshold = on_own_scale(state, threshold)
  end
  for place, own in ipairs(rules.goals(state.rule)) do
    local test, allowed = choice.tests[place], kinds.to_misses(own.name, own.asked, range)
    local met, m, mean = test.bound <= allowed, test.evidence.m, test.evidence:mean()
    local needed = not met and m > 0
      and search.rows_needed(test.hoped or mean, allowed, test.delta, test.inequality.name == "binomial")
    goals[place] = {
      name = own.name,
      asked = own.asked,
      met = met,
      supported = met and own.asked or kinds.to_level(own.name, test.bound, range),
      measured = kinds.to_level(own.name, mean, range),
      m = m,
      cost = costs[place],
      cost_meaning = kinds.by_name[own.name].cost_meaning(state),
      positive = positive_of(state),
      threshold = threshold,
      rule = place == 1 and words or nil,
      more_rows = needed and needed > m and roughly(rows * (needed / m - 1)) or nil,
      inequality = test.inequality,
    }
  end
  return as_fields(goals)
end

---The same fields for what holds in every subgroup.
---@param subgroups pacile.SubgroupCertificate[]
---@param costs number[] of each goal, over all the rows
---@return table
function record.weakest(subgroups, costs)
  local goals = {}
  for _, subgroup in ipairs(subgroups) do
    for place, own in ipairs(subgroup.goals or { subgroup.goal }) do
      local all = goals[place] or { name = own.name, asked = own.asked, met = true, supported = own.asked, m = 0,
        measured = own.measured, cost = costs[place], cost_meaning = own.cost_meaning, positive = own.positive }
      all.met, all.m = all.met and own.met, all.m + own.m
      all.measured = all.measured + (own.measured - all.measured) * own.m / math.max(1, all.m)
      if math.abs(own.supported - own.asked) > math.abs(all.supported - all.asked) then
        all.supported = own.supported
      end
      goals[place] = all
    end
  end
  return as_fields(goals)
end

return record
