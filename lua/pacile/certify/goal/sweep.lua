-- How often a rule misses its goal, at each threshold of a list.
local check = require "pacile.support.check"
local evidence = require "pacile.certify.evidence"
local subgroups = require "pacile.data.subgroups"

local sweep = {}

---What a threshold is compared with. Items to find, such as true labels, all count, and one below the threshold is
---missed. Items to avoid all count too, and one that reaches it is a miss. A claim counts from the threshold up, and
---then costs its `misses`.
---@class pacile.Items
---@field are_claims boolean
---@field falls boolean a lower threshold is less conservative, as it is but for items to find
---@field are_errors? boolean no row has more than one, and each miss is 0 or 1
---@field size integer the rows that they come from
---@field rows integer[] each item's
---@field confidences number[]
---@field misses number[] in [0, 1]

---The items that change sides at each threshold.
---@param items pacile.Items
---@param thresholds number[]
---@return integer[][]
local function crossings(items, thresholds)
  local at, falls = {}, items.falls
  for index = 1, #thresholds + 1 do
    at[index] = {}
  end
  for item, confidence in ipairs(items.confidences) do
    local low, high = 1, #thresholds + 1
    while low < high do
      local middle = (low + high) // 2
      if (confidence < thresholds[middle]) ~= falls then
        high = middle
      else
        low = middle + 1
      end
    end
    table.insert(at[low], item)
  end
  return at
end

---Iterates over the thresholds' numbers, the shares of misses of the rows that count, and those rows. It changes the
---same two lists at each step.
---@param items pacile.Items
---@param thresholds number[] from the most conservative to the least
---@return fun(): integer?, number[], integer[]
function sweep.over(items, thresholds)
  local at, index = crossings(items, thresholds), 0
  local shares, rows, counts, misses, place_of = {}, {}, {}, {}, {}
  local function change(row, count, miss)
    local place = place_of[row] or #rows + 1
    place_of[row], rows[place] = place, row
    counts[place], misses[place] = (counts[place] or 0) + count, (misses[place] or 0) + miss
    shares[place] = misses[place] / counts[place]
  end
  for _, row in ipairs(items.are_claims and {} or items.rows) do
    change(row, 1, 0)
  end
  return function()
    index = index + 1
    for _, item in ipairs(at[index]) do
      change(items.rows[item], items.are_claims and 1 or 0, items.misses[item])
    end
    return index <= #thresholds and index or nil, shares, rows
  end
end

---The same as evidence on rows, without a step for each row at each threshold.
---@param items pacile.Items that are errors
---@param thresholds number[]
---@return fun(): integer?, table
function sweep.counts(items, thresholds)
  local at, index, m, errors = crossings(items, thresholds), 0, items.are_claims and 0 or #items.rows, 0
  return function()
    index = index + 1
    for _, item in ipairs(at[index]) do
      m, errors = m + (items.are_claims and 1 or 0), errors + (items.misses[item] > 0 and 1 or 0)
    end
    local counts = { [0] = m > errors and m - errors or nil, [1] = errors > 0 and errors or nil }
    return index <= #thresholds and index or nil, { m = m, sum = errors, counts = counts }
  end
end

---The items of each subgroup, or of all the rows if there are none.
---@param items pacile.Items
---@param places? number[] each row's subgroup
---@param count integer
---@return pacile.Items[]
function sweep.by_subgroup(items, places, count)
  local parts = { items }
  for place, part in ipairs(places and subgroups.split(places, count, items.confidences, items.rows) or {}) do
    parts[place] = check.merge(items, { confidences = part.values, rows = part.rows })
  end
  for place, part in ipairs(places and subgroups.split(places, count, items.misses, items.rows) or {}) do
    parts[place].misses = part.values
  end
  return parts
end

---@param items pacile.Items
---@param threshold number
---@return number[] shares
---@return integer[] rows
function sweep.at(items, threshold)
  local _, shares, rows = sweep.over(items, { threshold })()
  return shares, rows
end

---The mean share of misses at each threshold, over the rows that count. With none it is 0.
---@param items pacile.Items
---@param rising number[] thresholds
---@return number[]
function sweep.means(items, rising)
  local places, thresholds, means = {}, {}, {}
  for index = 1, #rising do
    places[index] = items.falls and #rising + 1 - index or index
    thresholds[index], means[index] = rising[places[index]], 0
  end
  for index, found in (items.are_errors and sweep.counts or sweep.over)(items, thresholds) do
    local own = items.are_errors and found or evidence.of(found)
    means[places[index]] = own.sum / math.max(1, own.m)
  end
  return means
end

---The evidence at each threshold, from rows in memory.
---@param items pacile.Items
---@param thresholds number[]
---@param names? pacile.Groups
---@return pacile.Evidence[]
function sweep.evidence(items, thresholds, names)
  local list = {}
  for index, shares, rows in sweep.over(items, thresholds) do
    list[index] = evidence.of(shares, names, rows)
  end
  return list
end

return sweep
