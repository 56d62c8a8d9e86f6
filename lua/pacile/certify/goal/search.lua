-- Finds the least conservative threshold that is shown to meet a goal. The held-out rows test a list of thresholds in
-- order, each at the goal's whole δ, until one fails.
local candidates = require "pacile.certify.goal.candidates"
local check = require "pacile.support.check"
local core = require "pacile.core"
local evidence = require "pacile.certify.evidence"
local report_progress = require "pacile.support.progress"
local sweep = require "pacile.certify.goal.sweep"

local search = {}

-- With several goals, the share of each one's δ that is kept to say how near the rows come, if no threshold passes all.
local NEAREST_SHARE = 0.1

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

---The tests of one goal, in one subgroup or on all the rows.
---@class pacile.Tests
---@field thresholds number[]
---@field allowed number the share of misses
---@field are_claims boolean
---@field forecasts? pacile.Forecast[] unless there is only one threshold, or the list is chosen
---@field rows? integer those that the forecasts are from
---@field choices? integer set if the held-out rows chose the list: the number of rules that they chose among too

---@param plan pacile.Tests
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
  if not (forecasts or plan.choices) or (1 - plan.allowed) ^ found[1][1].m <= delta then
    return 1
  elseif plan.choices then
    local function has_no_miss(subsets)
      return subsets[1].sum == 0 and subsets[1].m > 0
    end
    while found[start + 1] and has_no_miss(found[start + 1]) do
      start = start + 1
    end
    return start, 0
  end
  ---@cast forecasts -?
  while forecasts[start + 1] and forecasts[1].m > 0 and forecasts[start + 1].mean <= forecasts[1].mean do
    start = start + 1
  end
  return math.max(1, start - 3), 0
end

---@class pacile.Tested: pacile.Bounded
---@field threshold number
---@field delta number
---@field hoped? number the share of misses that more rows would show, if that is not the measured one

---@param plan pacile.Tests
---@param found pacile.Evidence[][] by threshold, and then by subset of the held-out rows
---@param units integer
---@param delta number
---@param measured pacile.Measured
---@return pacile.Tested kept the last threshold that passed, or else the first that was tried
---@return table<number, pacile.Tested> passed by threshold
local function in_sequence(plan, found, units, delta, measured)
  -- Over a period, which threshold is the first to miss the goal is itself random, so all must hold together.
  delta = measured.sampling.sequential and delta / #plan.thresholds or delta
  local start, hoped = start_of(plan, found, units, delta)
  local kept, passed = nil, {}
  for index = start, #plan.thresholds do
    report_progress(measured.rows.progress, "testing thresholds", index, #plan.thresholds)
    local tested = check.merge(evidence.bound(found[index], delta, { sequential = measured.sampling.sequential }),
      { threshold = plan.thresholds[index], delta = delta, hoped = hoped })
    if tested.bound > plan.allowed then
      return kept or tested, passed
    end
    kept, passed[tested.threshold] = tested, tested
  end
  return kept, passed
end

---The share of δ at which a bound holds for whichever threshold is taken.
---@param plan pacile.Tests
---@param threshold number
---@return number
local function share_of(plan, threshold)
  return plan.choices and candidates.share(threshold) / plan.choices or 1 / #plan.thresholds
end

---A threshold that passed every goal: the last, or the middle one if they pull both ways. Otherwise it is the one
---whose worst goal is missed by the least factor.
---@param plans pacile.Tests[] with the same thresholds, each in its own order
---@param found table<number, pacile.Evidence[]>[] by goal, and then by threshold
---@param passed table<number, pacile.Tested>[]
---@return number
local function compromise(plans, found, passed)
  local common, nearest, least, is_one_way = {}, nil, math.huge, true
  for _, threshold in ipairs(plans[1].thresholds) do
    local passes, worst = true, 0
    for goal, plan in ipairs(plans) do
      local own = found[goal][threshold][1]
      passes = passes and passed[goal][threshold] ~= nil
      worst = math.max(worst, (own.sum + 1) / (own.m + 1) / plan.allowed)
      is_one_way = is_one_way and plan.thresholds[1] == plans[1].thresholds[1]
    end
    common[#common + 1] = passes and threshold or nil
    nearest, least = worst < least and threshold or nearest, math.min(worst, least)
  end
  return common[is_one_way and #common or (#common + 1) // 2] or nearest
end

---@class pacile.Choice
---@field threshold number
---@field share number of δ, for a bound that holds whichever threshold was chosen
---@field tests pacile.Tested[] of each goal, at that threshold

---@param plans pacile.Tests[] one for each goal
---@param found pacile.Evidence[][][] by goal, by threshold, and then by subset of the held-out rows
---@param units integer
---@param delta number for all the goals
---@param measured pacile.Measured
---@return pacile.Choice
function search.run(plans, found, units, delta, measured)
  local tests, passed, by_threshold = {}, {}, {}
  local spare = plans[2] and plans[1].thresholds[2] and NEAREST_SHARE * delta / #plans or 0
  for goal, plan in ipairs(plans) do
    tests[goal], passed[goal] = in_sequence(plan, found[goal], units, delta / #plans - spare, measured)
    by_threshold[goal] = {}
    for index, threshold in ipairs(plan.thresholds) do
      by_threshold[goal][threshold] = found[goal][index]
    end
  end
  local threshold = spare > 0 and compromise(plans, by_threshold, passed) or tests[1].threshold
  local share = share_of(plans[1], threshold)
  for goal = 1, spare > 0 and #plans or 0 do
    tests[goal] = passed[goal][threshold] or check.merge(evidence.bound(by_threshold[goal][threshold], spare * share,
      { sequential = measured.sampling.sequential }), { delta = tests[goal].delta })
  end
  return { threshold = threshold, share = share, tests = tests }
end

return search
