-- Folds that follow a data set's unit. Rows are held out at random, and a group is held out whole. With time, a fold
-- is a period that never parts equal times, and only earlier rows are its training rows.
local folds = {}

---Rows, with at most one of groups and time.
---@class pacile.Units
---@field rows integer
---@field groups? pacile.Groups
---@field time? number[]

---@class pacile.Fold
---@field train integer[] the rows to learn from, for `data:select`
---@field test integer[] the rows to measure on

---@class pacile.Partition: pacile.Units
---@field order integer[] each fold's rows in turn, and then the rest. With time, the latest period comes first
---@field ends integer[] where each fold ends in `order`

local ROUNDING = 1e-9

---The rows in random order, with those of a group side by side.
---@param units pacile.Units
---@param rng pacile.Rng
---@return integer[]
function folds.shuffle(units, rng)
  if not units.groups then
    return rng:permutation(units.rows)
  end
  local first_of, next_of, firsts, order = {}, {}, {}, {}
  for row = units.rows, 1, -1 do
    next_of[row], first_of[units.groups[row]] = first_of[units.groups[row]], row
  end
  for row, name in ipairs(units.groups) do
    firsts[#firsts + 1] = first_of[name] == row and row or nil
  end
  for _, index in ipairs(rng:permutation(#firsts)) do
    local row = firsts[index]
    while row do
      order[#order + 1], row = row, next_of[row]
    end
  end
  return order
end

---Where each run of equal keys ends.
---@param keys any[]
---@return integer[]
local function run_ends(keys)
  local ends = {}
  for place, key in ipairs(keys) do
    ends[#ends + 1] = key ~= keys[place + 1] and place or nil
  end
  return ends
end

---Ends each fold at the border between units that is nearest to its share of the rows that are left.
---@param rows integer
---@param borders? integer[] where each unit ends; by default every row is one
---@param count integer
---@param share number
---@param spare integer the units that no fold may take
---@return integer[]
local function fold_ends(rows, borders, count, share, spare)
  local function border(unit)
    return borders and borders[unit] or unit
  end
  local units, ends, unit = borders and #borders or rows, {}, 0
  count = units > 1 and math.min(count, units - spare) or 0
  for fold = 1, count do
    local start = ends[fold - 1] or 0
    local aim = start + math.ceil((rows - start) * share / math.max(share, 1 - (fold - 1) * share) * (1 - ROUNDING))
    repeat
      unit = unit + 1
    until unit == units - spare - (count - fold) or border(unit) + border(unit + 1) >= 2 * aim
    ends[fold] = border(unit)
  end
  return ends
end

---The same rows by period, latest first, and within each in the order that they had.
---@param order integer[]
---@param time number[]
---@param starts number[] the earliest time of each fold
---@return integer[]
local function by_period(order, time, starts)
  local sorted = {}
  for fold = 1, #starts + 1 do
    local from, before = starts[fold] or -math.huge, starts[fold - 1]
    for _, row in ipairs(order) do
      sorted[#sorted + 1] = time[row] >= from and not (before and time[row] >= before) and row or nil
    end
  end
  return sorted
end

---Parts the rows into folds. There are fewer if the units run out, and none if there is only one unit.
---@param units pacile.Units
---@param settings { count: integer, share?: number, most_rows?: integer } `share` of the rows is in each fold: by
---default 1/count, or with time 1/(count + 1). Rows beyond `most_rows`, at random, are left out altogether
---@param rng pacile.Rng
---@return pacile.Partition
function folds.partition(units, settings, rng)
  local order, count, time = folds.shuffle(units, rng), settings.count, units.time
  local share = settings.share or (1 / (time and count + 1 or count))
  order = settings.most_rows and table.move(order, 1, math.min(#order, settings.most_rows), 1, {}) or order
  local keys = {}
  for place, row in ipairs((time or units.groups) and order or {}) do
    keys[place] = time and -time[row] or units.groups[row]
  end
  if time then
    table.sort(keys)
  end
  local spare = (time or count * share < 1 - ROUNDING) and 1 or 0
  local ends, starts = fold_ends(#order, keys[1] and run_ends(keys), count, share, spare), {}
  for fold, last in ipairs(time and ends or {}) do
    starts[fold] = -keys[last]
  end
  order = time and by_period(order, time, starts) or order
  return { rows = units.rows, groups = units.groups, time = time, order = order, ends = ends }
end

---The rows that some fold holds out, fold after fold.
---@param partition pacile.Partition
---@return integer[]
function folds.held_out(partition)
  return table.move(partition.order, 1, partition.ends[#partition.ends] or 0, 1, {})
end

---Each fold's training rows and test rows, in random order.
---@param partition pacile.Partition
---@return pacile.Fold[]
function folds.list(partition)
  local order, list = partition.order, {}
  for fold, last in ipairs(partition.ends) do
    local before = partition.ends[fold - 1] or 0
    local train = partition.time and {} or table.move(order, 1, before, 1, {})
    table.move(order, last + 1, #order, #train + 1, train)
    list[fold] = { train = train, test = table.move(order, before + 1, last, 1, {}) }
  end
  return list
end

return folds
