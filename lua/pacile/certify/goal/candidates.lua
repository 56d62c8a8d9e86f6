-- The thresholds that a goal tests.
local check = require "pacile.support.check"
local core = require "pacile.core"
local sweep = require "pacile.certify.goal.sweep"

local candidates = {}

local STEPS = 120
-- Further thresholds beyond the lowest confidence in calibration, as factors, safest first.
local BEYOND = { 1e6, 256, 16, 4, 2, 1.4, 1.15 }
-- Puts each threshold clear of a confidence that many rows may share, so that rounding can't move them across it.
local NUDGE = 1e-9
local LOWEST = -1e300
local MOST_DIGITS = 17
-- Negates the confidences of some items.
local MIRROR = { { 1, 0, 0 }, { 0, -1, 0 }, { 0, 0, 1 } }

---@param value number
---@param digits integer
---@return number
local function rounded(value, digits)
  return core.read.number(core.format_number(value, "g", digits), ".") or value
end

---A number of few digits between two others. It may equal the first, but not the second.
---@param from number
---@param to number
---@return number
function candidates.short_between(from, to)
  for digits = 1, MOST_DIGITS do
    for _, value in ipairs { rounded(from / 2 + to / 2, digits), rounded(from, digits) } do
      if value == from or value > math.min(from, to) and value < math.max(from, to) then
        return value + 0.0
      end
    end
  end
  return from
end

local short_between = candidates.short_between

---A threshold's share of δ, by its sign, digits and exponent. The shares of all numbers sum to less than 1.
---@param threshold number
---@return number
function candidates.share(threshold)
  local digits = 1
  while digits < MOST_DIGITS and rounded(threshold, digits) ~= threshold do
    digits = digits + 1
  end
  local exponent = threshold == 0 and 0 or math.abs(math.floor(math.log(math.abs(threshold), 10)))
  return 1 / (2 * MOST_DIGITS * 10.0 ^ digits * 2 * (exponent + 1) * (exponent + 2))
end

---The confidences in the order in which less conservative thresholds cross them, as far as the goal could still hold.
---@param items pacile.Items
---@param allowed number the share of misses
---@return number[]
local function within_reach(items, allowed)
  local sorted, misses = sweep.in_order(items, LOWEST)
  local missed, reach = 0, 0
  for place, miss in ipairs(misses) do
    local expected = allowed * (items.are_claims and place or #sorted)
    -- Where most claims may be wrong, half as many misses again would be all of them.
    local most = items.are_claims and math.min(1.5 * expected, (expected + place) / 2) or 1.5 * expected
    reach = missed <= most + 2 * math.sqrt(expected) + 1 and place or reach
    missed = missed + miss
  end
  return table.move(sorted, 1, reach, 1, {})
end

---@param values number[]
---@return number[]
local function negated(values)
  local list = {}
  for index, value in ipairs(values) do
    list[index] = -value
  end
  return list
end

---A list that is fixed on calibration rows, before the held-out rows test it.
---@param items pacile.Items of the calibration rows
---@param allowed number the share of misses
---@param are_exact boolean the confidences are the user's own, so a threshold needs no nudge, and is read by people
---@return number[]
function candidates.fixed(items, allowed, are_exact)
  if items.falls and not items.are_claims then
    local mirrored = check.merge(items, { falls = false, cells = items.cells * MIRROR })
    return negated(candidates.fixed(mirrored, allowed, are_exact))
  end
  local sorted, list, sign = within_reach(items, allowed), {}, items.falls and -1 or 1
  sorted[1] = sorted[1] or 0.5
  local function add(threshold)
    local step = list[1] and math.min(math.abs(threshold - list[#list]), math.abs(threshold)) or 0
    threshold = math.max(LOWEST, math.min(-LOWEST, threshold))
    threshold = math.max(LOWEST, are_exact and short_between(threshold, threshold - step / 4)
      or threshold - NUDGE * math.abs(threshold))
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
  -- Claiming every label of every row would take an item for each, so it is tried only if it could meet the goal.
  if items.are_claims and (items.are_errors or #sorted == items.cells:shape()) then
    add(LOWEST)
  end
  return list
end

-- The ranks that are tried: this many within so many deviations of the allowed share, and this many over all.
local NEAR_RANKS, DEVIATIONS, FAR_RANKS = 256, 4, 32

---A list from the rows that will test it, or from a sample of them: a threshold beside each of some order statistics.
---That is valid where the rows that count do not depend on the threshold.
---@param items pacile.Items one for each row that counts
---@param allowed number the share of misses
---@return number[]
function candidates.chosen(items, allowed)
  local sorted, list = sweep.in_order(items, LOWEST), { items.falls and -LOWEST or LOWEST }
  sorted = items.falls and negated(sorted) or sorted
  local count = #sorted
  local function add(rank)
    local place = math.max(1, math.min(count, math.floor(rank)))
    local kept, low = sorted[place], 1
    while low < place do
      local middle = (low + place) // 2
      low, place = sorted[middle] < kept and middle + 1 or low, sorted[middle] < kept and place or middle
    end
    local missed = sorted[place - 1] or kept - math.min(sorted[count] - kept, math.abs(kept)) / 16 - 1e-9
    -- A confidence that equals a falling threshold is a miss, so that one must stay clear of it.
    local middle = missed / 2 + kept / 2
    list[#list + 1] = items.falls and -short_between(middle, kept) + 0.0 or short_between(kept, middle)
  end
  local reach = DEVIATIONS * math.sqrt(count * allowed * (1 - allowed)) + 2
  for rank = allowed * count - reach, count > 0 and allowed * count + reach or -math.huge,
    math.max(1, 2 * reach / NEAR_RANKS) do
    add(rank)
  end
  for step = 0, count > 0 and FAR_RANKS or -1 do
    add(count * (step / FAR_RANKS) ^ 2)
  end
  return list
end

---Several lists as one, from the most conservative threshold to the least.
---@param lists number[][]
---@param falls boolean
---@return number[]
function candidates.merge(lists, falls)
  local merged, seen = {}, {}
  for _, list in ipairs(lists) do
    for _, threshold in ipairs(list) do
      merged[#merged + 1], seen[threshold] = not seen[threshold] and threshold or nil, true
    end
  end
  table.sort(merged, function(a, b)
    return falls and a > b or not falls and a < b
  end)
  return merged
end

return candidates
