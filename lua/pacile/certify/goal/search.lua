-- Finds the least conservative threshold that is shown to meet a goal. The list of thresholds is fixed on calibration
-- rows, which are among the training rows. The held-out rows test them in order, each at the whole δ, until one fails.
local check = require "pacile.support.check"
local core = require "pacile.core"
local evidence = require "pacile.certify.evidence"
local report_progress = require "pacile.support.progress"
local sweep = require "pacile.certify.goal.sweep"

local search = {}

local STEPS = 120
-- Further thresholds beyond the lowest confidence in calibration, as factors, safest first.
local BEYOND = { 1e6, 256, 16, 4, 2, 1.4, 1.15 }
-- Puts each threshold clear of a confidence that many rows may share, so that rounding can't move them across it.
local NUDGE = 1e-9
local LOWEST = -1e300

---The confidences in the order in which less conservative thresholds cross them, as far as the goal could still hold.
---@param items pacile.Items
---@param allowed number the share of misses
---@return number[]
local function within_reach(items, allowed)
  local order, confidences, sign = {}, items.confidences, items.are_claims and -1 or 1
  for item, confidence in ipairs(confidences) do
    order[#order + 1] = confidence > LOWEST and item or nil
  end
  table.sort(order, function(a, b)
    return sign * confidences[a] < sign * confidences[b] or confidences[a] == confidences[b] and a < b
  end)
  local missed, reach, sorted = 0, 0, {}
  for place, item in ipairs(order) do
    local expected = allowed * (items.are_claims and place or #order)
    reach = missed <= 1.5 * expected + 2 * math.sqrt(expected) + 1 and place or reach
    missed = missed + items.misses[item]
  end
  for place = 1, reach do
    sorted[place] = confidences[order[place]]
  end
  return sorted
end

---@param items pacile.Items of the calibration rows
---@param allowed number the share of misses
---@return number[] thresholds from the most conservative to the least
function search.thresholds(items, allowed)
  local sorted, list, sign = within_reach(items, allowed), {}, items.are_claims and -1 or 1
  sorted[1] = sorted[1] or 0.5
  local function add(threshold)
    threshold = math.max(LOWEST, threshold - NUDGE * math.abs(threshold))
    list[#list + 1] = (#list == 0 or sign * threshold > sign * list[#list]) and threshold or nil
  end
  if not items.are_claims then
    add(math.min(0, sorted[1] * BEYOND[1]))
    for _, factor in ipairs(BEYOND) do
      add(sorted[1] > 0 and sorted[1] / factor or sorted[1] * factor)
    end
  end
  for step = 0, STEPS do
    local place = 1 + (#sorted - 1) * step / STEPS
    local below, above = sorted[math.floor(place)], sorted[math.ceil(place)]
    add(below + (above - below) * (place % 1))
  end
  if items.are_claims then
    add(LOWEST)
  end
  return list
end

---What the calibration rows say of one threshold.
---@class pacile.Forecast
---@field m integer
---@field mean number
---@field dispersion number the variance of the shares, over that of a coin with their mean

---@param items pacile.Items
---@param thresholds number[]
---@return pacile.Forecast[]
function search.forecasts(items, thresholds)
  local forecasts = {}
  for index, own in ipairs(sweep.evidence(items, thresholds)) do
    local mean, squares = own:mean(), 0
    local values, counts = own:histogram()
    for place, value in ipairs(values) do
      squares = squares + counts[place] * (value - mean) ^ 2
    end
    -- A little of a coin is mixed in, as a few rows may show no spread at all.
    forecasts[index] = { m = own.m, mean = mean, dispersion = (squares + 0.1) / (own.m * mean * (1 - mean) + 0.1) }
  end
  return forecasts
end

---The safest thresholds make too few claims to pass. So start where the test is likeliest to pass, or else where
---its bound should be lowest.
---@param forecasts pacile.Forecast[]
---@param growth number held-out units for each calibration row
---@param allowed number
---@param delta number
---@return integer
local function likeliest_to_pass(forecasts, growth, allowed, delta)
  local best, highest, confidence = #forecasts, -math.huge, -math.log(delta)
  for index, forecast in ipairs(forecasts) do
    local m, dispersion = forecast.m * growth, forecast.dispersion
    local mean = (forecast.m * forecast.mean + dispersion) / (forecast.m + 2 * dispersion)
    local variance = dispersion * mean * (1 - mean)
    local margin = allowed - mean - math.sqrt(confidence * variance / m) - confidence / m
    local merit = margin > 0 and margin / math.sqrt(variance * (1 / m + 1 / forecast.m)) or margin
    if forecast.m > 0 and merit > highest then
      best, highest = index, merit
    end
  end
  return best
end

---How many rows must count for a share of misses of `mean` to pass.
---@param mean number
---@param allowed number
---@param delta number
---@param binary boolean
---@return integer?
function search.rows_needed(mean, allowed, delta, binary)
  local m, binomial, chernoff = 1, core.bound.binomial { delta = delta }, core.bound.chernoff { delta = delta }
  while mean < allowed and m < 1e9 do
    if (binary and binomial { errors = math.ceil(mean * m), m = m } or chernoff { risk = mean, m = m }) <= allowed then
      return m
    end
    m = math.ceil(m * 1.03)
  end
end

---What is fixed about a goal before any held-out row is seen.
---@class pacile.GoalPlan
---@field thresholds number[]
---@field allowed number the share of misses
---@field are_claims boolean
---@field forecasts? pacile.Forecast[] unless there is only one threshold
---@field rows? integer those that the forecasts are from

---@param plan pacile.GoalPlan
---@param found pacile.Evidence[][]
---@param units integer the held-out ones
---@param delta number
---@return integer start
---@return number? hoped the share of misses that more rows would show
local function start_of(plan, found, units, delta)
  local forecasts, start = plan.forecasts, 1
  if forecasts and plan.are_claims then
    return likeliest_to_pass(forecasts, units / plan.rows, plan.allowed, delta)
  end
  -- Which rows count does not depend on the threshold, so their number may be looked at. If even no miss at all would
  -- fail, a threshold that takes everything is no use: stay a little short of the first miss in calibration.
  if not forecasts or (1 - plan.allowed) ^ found[1][1].m <= delta then
    return 1
  end
  while forecasts[start + 1] and forecasts[start + 1].mean <= forecasts[1].mean do
    start = start + 1
  end
  return math.max(1, start - 3), 0
end

---@class pacile.GoalOutcome: pacile.Bounded
---@field threshold number
---@field delta number
---@field hoped? number the share of misses that more rows would show, if that is not the measured one
---@field main_share number of δ, for a main bound that holds whichever threshold was chosen

---The last threshold that passed, or else the first that was tried.
---@param plan pacile.GoalPlan
---@param found pacile.Evidence[][] by threshold, and then by subset of the held-out rows
---@param units integer
---@param delta number
---@param measured pacile.Measured
---@return pacile.GoalOutcome
function search.run(plan, found, units, delta, measured)
  local start, hoped = start_of(plan, found, units, delta)
  local kept
  for index = start, #plan.thresholds do
    report_progress(measured.rows.progress, "testing thresholds", index, #plan.thresholds)
    local tested = evidence.bound(found[index], delta, { sequential = measured.sampling.sequential })
    if not kept or tested.bound <= plan.allowed then
      kept = check.merge(tested, { threshold = plan.thresholds[index], delta = delta, hoped = hoped })
    end
    if tested.bound > plan.allowed then
      break
    end
  end
  return kept
end

return search
