-- How often a rule misses its goal, at each threshold of a list.
local evidence = require "pacile.certify.evidence"

local sweep = {}

---What a threshold is compared with. Either the items are things to find, such as true labels: all count, and one
---below the threshold is missed. Or they are claims: one counts from the threshold up, and then costs its `misses`.
---@class pacile.Items
---@field are_claims boolean
---@field size integer the rows that they come from
---@field rows integer[] each item's
---@field confidences number[]
---@field misses number[] in [0, 1]

---The items that change sides at each threshold.
---@param items pacile.Items
---@param thresholds number[]
---@return integer[][]
local function crossings(items, thresholds)
  local at, are_claims = {}, items.are_claims
  for index = 1, #thresholds + 1 do
    at[index] = {}
  end
  for item, confidence in ipairs(items.confidences) do
    local low, high = 1, #thresholds + 1
    while low < high do
      local middle = (low + high) // 2
      if (confidence < thresholds[middle]) ~= are_claims then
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
---@param thresholds number[] from the most conservative to the least: falling for claims, and otherwise rising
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

---@param items pacile.Items
---@param threshold number
---@return number[] shares
---@return integer[] rows
function sweep.at(items, threshold)
  local _, shares, rows = sweep.over(items, { threshold })()
  return shares, rows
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
