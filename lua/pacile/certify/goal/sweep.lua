-- How often a rule misses its goal, at each threshold of a list.
local check = require "pacile.support.check"
local core = require "pacile.core"
local evidence = require "pacile.certify.evidence"

local sweep = {}

---What a threshold is compared with. Items to find, such as true labels, all count, and one below the threshold is
---missed. Items to avoid all count too, and one that reaches it is a miss. A claim counts from the threshold up, and
---then costs its miss.
---@class pacile.Items
---@field are_claims boolean
---@field falls boolean a lower threshold is less conservative, as it is but for items to find
---@field are_errors boolean no row has more than one, and each miss is 0 or 1
---@field size integer the rows that they come from
---@field cells pacile.Matrix a row for each item: the row that it comes from, its confidence, and its miss in [0, 1]

local ROW, CONFIDENCE, MISS = 1, 2, 3

---@param items pacile.Items
---@return number[]
function sweep.confidences(items)
  return items.cells:column(CONFIDENCE)
end

---The items in the order in which less conservative thresholds cross them. Equal ones keep their order.
---@param items pacile.Items
---@param lowest number only those above it
---@return number[] confidences
---@return number[] misses
function sweep.in_order(items, lowest)
  local is_low = core.matrix.at_least(-items.cells:select_columns { CONFIDENCE }, -lowest)
  local cells = core.matrix.partition(items.cells, 1 - is_low, 1)[1]
  cells = cells:select_rows(core.matrix.order(cells:select_columns { CONFIDENCE } * (items.falls and -1 or 1)))
  return cells:column(CONFIDENCE), cells:column(MISS)
end

---The items of each subgroup, or of all the rows if there are none.
---@param items pacile.Items
---@param places? pacile.Matrix each row's subgroup
---@param count integer
---@return pacile.Items[]
function sweep.by_subgroup(items, places, count)
  local parts, keys = { items }, places and core.matrix.look_up(items.cells:select_columns { ROW }, places, 0)
  for place, cells in ipairs(keys and core.matrix.partition(items.cells, keys, count) or {}) do
    parts[place] = check.merge(items, { cells = cells })
  end
  return parts
end

---@param items pacile.Items
---@param threshold number|pacile.Matrix or each row's
---@return pacile.Matrix shares of misses
---@return pacile.Matrix rows that count
function sweep.at(items, threshold)
  return core.sweep.shares(items.cells, type(threshold) == "number" and { { threshold } }
    or core.matrix.look_up(items.cells:select_columns { ROW }, threshold --[[@as pacile.Matrix]], 0),
    items.are_claims, items.falls)
end

---@param items pacile.Items that are errors
---@param thresholds number[] from the most conservative to the least
---@return pacile.Matrix a row for each threshold: the rows that count, and the errors among them
function sweep.errors(items, thresholds)
  return core.sweep.totals(items.cells, { thresholds }, items.are_claims, items.falls)
end

---The evidence at each threshold, from rows in memory.
---@param items pacile.Items
---@param thresholds number[] from the most conservative to the least
---@param names? pacile.Groups
---@return pacile.Evidence[]
function sweep.evidence(items, thresholds, names)
  local list, totals = {}, items.are_errors and not names and sweep.errors(items, thresholds)
  for index, threshold in ipairs(thresholds) do
    if totals then
      list[index] = evidence.of_errors(totals:get(index, 1), totals:get(index, 2))
    else
      local shares, rows = sweep.at(items, threshold)
      list[index] = evidence.of(shares, names, rows)
    end
  end
  return list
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
  for index, own in ipairs(sweep.evidence(items, thresholds)) do
    means[places[index]] = own.sum / math.max(1, own.m)
  end
  return means
end

return sweep
