-- A goal's level against its cost, as measured at thresholds on both sides of the one that just reaches it.
local check = require "pacile.support.check"
local kinds = require "pacile.certify.goal.kinds"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local sweep = require "pacile.certify.goal.sweep"

local curve = {}

-- It spans this many times the misses that the goal allows.
local POINTS, REACH, MOST_SORTED = 24, 4, 4000

---@class pacile.GoalCurve
---@field levels number[] the goal's measured level at each of some thresholds
---@field costs number[] and its cost

local NUMBERS = check.required(check.list_of(check.number))

---Takes a model's curves from a saved file.
curve.saved = check.list_of(check.record { levels = NUMBERS, costs = NUMBERS })

---Order statistics of the confidences, closest together where the fewest are missed.
---@param items pacile.Items
---@param allowed number the share of misses
---@return number[] rising
local function thresholds_among(items, allowed)
  local sorted, list, confidences = {}, {}, sweep.confidences(items)
  for item = 1, #confidences, 1 + #confidences // MOST_SORTED do
    local confidence = confidences[item]
    sorted[#sorted + 1] = math.abs(confidence) < math.huge and confidence or nil
  end
  table.sort(sorted)
  for step = 0, sorted[1] and POINTS or -1 do
    -- A few claims are too few to measure on, so those are spread evenly.
    local share = items.are_claims and step / (POINTS + 1)
      or math.min(1, REACH * allowed) * ((items.falls and POINTS - step or step) / POINTS) ^ 1.5
    local offset = math.floor((#sorted - 1) * share)
    local threshold = sorted[items.falls and not items.are_claims and #sorted - offset or 1 + offset]
    list[#list + 1] = threshold ~= list[#list] and threshold or nil
  end
  return list
end

---@param scored pacile.Scored whose model has a rule
---@return pacile.GoalCurve[] for each of its goals
function curve.of(scored)
  local range, curves = protocol.of(scored.state.loss).range, {}
  for place, goal in ipairs(rules.goals(scored.state.rule)) do
    local items = kinds.items_of_scores(goal.name, scored)
    local thresholds = thresholds_among(items, kinds.to_misses(goal.name, goal.asked, range))
    local levels = sweep.means(items, thresholds)
    for index, misses in ipairs(levels) do
      levels[index] = kinds.to_level(goal.name, misses, range)
    end
    curves[place] = { levels = levels, costs = kinds.by_name[goal.name].costs_at(scored, thresholds) }
  end
  return curves
end

return curve
