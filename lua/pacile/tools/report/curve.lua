-- A goal's level against its cost, at thresholds on both sides of a model's own.
local check = require "pacile.support.check"
local evidence = require "pacile.certify.evidence"
local kinds = require "pacile.certify.goal.kinds"
local protocol = require "pacile.loss.protocol"
local report_progress = require "pacile.support.progress"
local sweep = require "pacile.certify.goal.sweep"

local POINTS = 24

---@class pacile.GoalCurve
---@field levels number[] the goal's measured level at each of some thresholds
---@field costs number[] and its cost

---@param state pacile.ModelState with a goal's rule
---@param data pacile.Data in its columns
---@param progress? pacile.ProgressFunction
---@return pacile.GoalCurve
return function(state, data, progress)
  local name, sorted, curve = state.rule.goal, {}, { levels = {}, costs = {} }
  local items = kinds.items(name, state, data)
  for _, confidence in ipairs(items.confidences) do
    sorted[#sorted + 1] = confidence > -math.huge and confidence or nil
  end
  table.sort(sorted)
  local below, last = 0, nil
  for _, confidence in ipairs(sorted) do
    below = below + (confidence < state.rule.threshold and 1 or 0)
  end
  -- The curve is drawn near the model's own threshold, from the nearer end of the list.
  local from_top, own = below > #sorted / 2, math.min(below, #sorted - below)
  local reach = math.min(#sorted - 1, math.max(4 * own, #sorted // 10))
  for step = 1, #sorted > 0 and POINTS or 0 do
    report_progress(progress, "trying thresholds", step - 1, POINTS)
    local offset = math.floor(reach * (step / POINTS) ^ 1.5)
    local threshold = sorted[from_top and #sorted - offset or 1 + offset]
    if threshold ~= last then
      local shares, counted = sweep.at(items, threshold)
      local costs, rows = kinds.by_name[name].costs(
        check.merge(state, { rule = check.merge(state.rule, { threshold = threshold, thresholds = false }) }), data)
      table.insert(curve.levels,
        kinds.to_level(name, evidence.of(shares, data.groups, counted):mean(), protocol.of(state.loss).range))
      table.insert(curve.costs, evidence.of(costs, data.groups, rows):mean())
    end
    last = threshold
  end
  return curve
end
