-- How often a rule misses its goal, at each threshold of a list.
local core = require "pacile.core"
local groups = require "pacile.data.groups"

local sweep = {}

---What a threshold is compared with. Either the items are things to find, such as true labels: all count, and one
---below the threshold is missed. Or they are claims: one counts from the threshold up, and then costs its `misses`.
---@class pacile.Items
---@field are_claims boolean
---@field size integer the rows that they come from
---@field rows integer[] each item's
---@field standings number[]
---@field misses number[] in [0, 1]
---@field binary boolean a row has one item at most, and it costs 0 or 1

---The rows or groups at one threshold. It holds only until the sweep moves on.
---@class pacile.Tally
---@field m integer those that count
---@field mean number of their shares of misses; 1 if none counts
---@field errors? number their sum, if each share is 0 or 1 by definition
---@field shares fun(): (number|false)[] of all of them, false where one does not count

---@param shares (number|false)[]
---@return pacile.Matrix? column of those that count
function sweep.counted(shares)
  local counted = {}
  for _, share in ipairs(shares) do
    counted[#counted + 1] = share or nil
  end
  return counted[1] and core.matrix.column(counted)
end

---The items that change sides at each threshold.
---@param items pacile.Items
---@param thresholds number[]
---@return integer[][]
local function crossings(items, thresholds)
  local at, are_claims = {}, items.are_claims
  for index = 1, #thresholds + 1 do
    at[index] = {}
  end
  for item, standing in ipairs(items.standings) do
    local low, high = 1, #thresholds + 1
    while low < high do
      local middle = (low + high) // 2
      if (standing < thresholds[middle]) ~= are_claims then
        high = middle
      else
        low = middle + 1
      end
    end
    table.insert(at[low], item)
  end
  return at
end

---A group's share is the mean over those of its rows that count.
---@param shares (number|false)[]
---@param members integer[][]
---@return (number|false)[]
local function by_group(shares, members)
  local means = {}
  for group, rows in ipairs(members) do
    local sum, count = 0, 0
    for _, row in ipairs(rows) do
      sum, count = sum + (shares[row] or 0), count + (shares[row] and 1 or 0)
    end
    means[group] = count > 0 and sum / count
  end
  return means
end

---Iterates over the thresholds' numbers and tallies.
---@param items pacile.Items
---@param thresholds number[] from the safest to the boldest: falling for claims, and otherwise rising
---@param names? pacile.Groups
---@return fun(): integer?, pacile.Tally?
function sweep.over(items, thresholds, names)
  local members, at = names and groups.members(names), crossings(items, thresholds)
  local counts, misses, counted, missed, index = {}, {}, 0, 0, 0
  for row = 1, items.size do
    counts[row], misses[row] = 0, 0
  end
  for _, row in ipairs(items.are_claims and {} or items.rows) do
    counts[row], counted = counts[row] + 1, counted + 1
  end
  local function shares()
    local by_row = {}
    for row, count in ipairs(counts) do
      by_row[row] = count > 0 and misses[row] / count
    end
    return members and by_group(by_row, members) or by_row
  end
  return function()
    index = index + 1
    if index > #thresholds then
      return nil
    end
    local gained = items.are_claims and 1 or 0
    for _, item in ipairs(at[index]) do
      local row, miss = items.rows[item], items.misses[item]
      counts[row], counted, misses[row], missed = counts[row] + gained, counted + gained, misses[row] + miss,
        missed + miss
    end
    if items.binary and not names then
      return index, { m = counted, errors = missed, mean = counted > 0 and missed / counted or 1, shares = shares }
    end
    local own = shares()
    local column = sweep.counted(own)
    return index, { m = column and column:shape() or 0, mean = column and column:mean() or 1,
      shares = function() return own end }
  end
end

---@param items pacile.Items
---@param threshold number
---@param names? pacile.Groups
---@return pacile.Tally
function sweep.at(items, threshold, names)
  return select(2, sweep.over(items, { threshold }, names)()) --[[@as pacile.Tally]]
end

return sweep
