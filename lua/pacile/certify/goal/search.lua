-- Finds the boldest threshold that is shown to meet a goal. The list of thresholds is fixed on practice scores, from
-- the first part. The held rows test them in order, each at the whole δ, until one fails.
local core = require "pacile.core"
local inequality = require "pacile.certify.inequality"
local report_progress = require "pacile.support.progress"
local sweep = require "pacile.certify.goal.sweep"

local search = {}

local STEPS = 120
-- Further thresholds beyond the lowest standing in practice, as factors, safest first.
local BEYOND = { 1e6, 256, 16, 4, 2, 1.4, 1.15 }
-- Puts each threshold clear of a standing that many rows may share, so that rounding can't move them across it.
local NUDGE = 1e-9
local LOWEST, HIGHEST_STAKE = -1e300, 0.95

---The standings in the order in which bolder thresholds cross them, as far as the goal could still hold.
---@param items pacile.Items
---@param allowed number the share of misses
---@return number[]
local function within_reach(items, allowed)
  local order, standings, sign = {}, items.standings, items.are_claims and -1 or 1
  for item, standing in ipairs(standings) do
    order[#order + 1] = standing > LOWEST and item or nil
  end
  table.sort(order, function(a, b)
    return sign * standings[a] < sign * standings[b] or standings[a] == standings[b] and a < b
  end)
  local missed, reach, sorted = 0, 0, {}
  for place, item in ipairs(order) do
    local expected = allowed * (items.are_claims and place or #order)
    reach = missed <= 1.5 * expected + 2 * math.sqrt(expected) + 1 and place or reach
    missed = missed + items.misses[item]
  end
  for place = 1, reach do
    sorted[place] = standings[order[place]]
  end
  return sorted
end

---@param items pacile.Items of the practice rows
---@param allowed number the share of misses
---@return number[] thresholds from the safest to the boldest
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

---What the practice rows say of one threshold.
---@class pacile.Forecast
---@field m integer
---@field mean number
---@field dispersion number the variance of the shares, over that of a coin with their mean

---@param items pacile.Items
---@param thresholds number[]
---@param progress? pacile.ProgressFunction
---@return pacile.Forecast[]
local function forecasts_of(items, thresholds, progress)
  local forecasts = {}
  for index, tally in sweep.over(items, thresholds) do
    report_progress(progress, "listing thresholds", index, #thresholds)
    local shares = not tally.errors and sweep.counted(tally.shares())
    local coin = tally.m * tally.mean * (1 - tally.mean)
    -- A little of a coin is mixed in, as a few rows may show no spread at all.
    local dispersion = shares and ((shares - tally.mean):norm() ^ 2 + 0.1) / (coin + 0.1) or 1
    forecasts[index] = { m = tally.m, mean = tally.mean, dispersion = dispersion }
  end
  return forecasts
end

---The safest thresholds make too few claims to pass. So start where the test is likeliest to pass, or else where
---its bound should be lowest.
---@param forecasts pacile.Forecast[]
---@param growth number held rows for each practice row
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

---The stake that best tells a mean of `allowed` from one just far enough below it.
---@param m integer
---@param allowed number
---@param dispersion number
---@param delta number
---@return number
local function stake_for(m, allowed, dispersion, delta)
  local bet = math.sqrt(-2 * math.log(delta) / (m * dispersion * allowed * (1 - allowed)))
  return math.min(HIGHEST_STAKE, 1 / (1 / bet + allowed))
end

---A bound on the share of misses at one threshold.
---@param tally pacile.Tally
---@param delta number
---@param stake? number
---@return number bound
---@return pacile.Inequality? inequality nil if no row counts
function search.test(tally, delta, stake)
  if tally.m == 0 then
    return 1, nil
  end
  local used = tally.errors and inequality.binomial(tally.errors, tally.m, delta)
    or inequality.of_losses(sweep.counted(tally.shares()) --[[@as pacile.Matrix]], delta, stake)
  return inequality.evaluate(used), used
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

---@class pacile.Outcome
---@field threshold number
---@field m integer
---@field mean number
---@field bound number on the share of misses
---@field inequality? pacile.Inequality
---@field hoped? number the share of misses that more rows would show, if that is not `mean`

---@class pacile.Search
---@field practice pacile.Items
---@field held pacile.Items
---@field groups? pacile.Groups of the held rows
---@field thresholds number[]
---@field allowed number
---@field delta number
---@field progress? pacile.ProgressFunction

---@param task pacile.Search
---@param forecasts pacile.Forecast[]
---@return integer start
---@return number? hoped
local function start_of(task, forecasts)
  local units = task.groups and #sweep.at(task.held, 0, task.groups).shares() or task.held.size
  if task.held.are_claims then
    return likeliest_to_pass(forecasts, units / task.practice.size, task.allowed, task.delta)
  end
  -- Which rows count does not depend on the threshold, so their number may be looked at. If even no miss at all would
  -- fail, a threshold that takes everything is no use: stay a little short of the first miss in practice.
  local m, start = sweep.at(task.held, 0, task.groups).m, 1
  if (1 - task.allowed) ^ m <= task.delta then
    return 1
  end
  while forecasts[start + 1] and forecasts[start + 1].mean <= forecasts[1].mean do
    start = start + 1
  end
  return math.max(1, start - 3), 0
end

---The last threshold that passed, or else the first that was tried.
---@param task pacile.Search
---@return pacile.Outcome
function search.run(task)
  local forecasts = forecasts_of(task.practice, task.thresholds, task.progress)
  local start, hoped = start_of(task, forecasts)
  local thresholds, kept = table.move(task.thresholds, start, #task.thresholds, 1, {}), nil
  for index, tally in sweep.over(task.held, thresholds, task.groups) do
    report_progress(task.progress, "testing thresholds", index, #thresholds)
    local stake = stake_for(tally.m, task.allowed, forecasts[start + index - 1].dispersion, task.delta)
    local bound, used = search.test(tally, task.delta, stake)
    if kept and bound > task.allowed then
      break
    end
    kept = { threshold = thresholds[index], m = tally.m, mean = tally.mean, bound = bound, inequality = used,
      hoped = hoped }
    if bound > task.allowed then
      break
    end
  end
  return kept
end

return search
