-- Which rows to hold out while a linear model's settings are chosen.
local core = require "pacile.core"

local folds = {}

local PARTS = 5
-- A cost suits any number of rows about equally well, so it is chosen on at most this many, or 100 an output.
local MOST_ROWS = 40000
-- With very many outputs, less than a fifth is held out.
local MOST_HELD_CELLS, FEWEST_HELD = 1 << 21, 500
-- Further folds are added while one pass over all of them takes fewer multiplications than this.
local CHEAP_PASS = 5e7

---How many folds to tune on.
---@param work number multiplications in one pass over the rows
---@return integer
function folds.affordable(work)
  return math.max(1, math.floor(math.min(PARTS, CHEAP_PASS / (1 + work))))
end

---A fifth of the rows, or each fifth in turn when fits are cheap. Groups stay whole.
---@param targets pacile.Matrix
---@param work number multiplications in one pass over the rows
---@param groups? pacile.Groups
---@param seed integer
---@return pacile.Fold[] folds none unless there are two rows, or groups
function folds.choose(targets, work, groups, seed)
  local rows, outputs = targets:shape()
  local order, used = core.rng.new(seed):permutation(rows), math.min(rows, math.max(MOST_ROWS, 100 * outputs))
  local count = math.max(PARTS, used // math.max(FEWEST_HELD, MOST_HELD_CELLS // outputs))
  local part_of, parts, units = {}, {}, 0
  for place = 1, used do
    local unit = groups and groups[order[place]] or order[place]
    if not part_of[unit] then
      part_of[unit], units = units % count + 1, units + 1
    end
    parts[place] = part_of[unit]
  end
  local chosen, affordable = {}, folds.affordable(work * used / rows)
  for part = 1, units > 1 and math.min(units, affordable) or 0 do
    chosen[part] = { train = {}, test = {} }
    for place = 1, used do
      table.insert(parts[place] == part and chosen[part].test or chosen[part].train, order[place])
    end
  end
  return chosen
end

---The held-out rows, fold after fold.
---@param list pacile.Fold[]
---@return integer[]
function folds.held_rows(list)
  local rows = {}
  for _, fold in ipairs(list) do
    table.move(fold.test, 1, #fold.test, #rows + 1, rows)
  end
  return rows
end

---Multiplications in one pass. Each cell also costs as much as a few outputs to fetch.
---@param cells number
---@param targets pacile.Matrix
---@return number
function folds.work(cells, targets)
  return cells * (select(2, targets:shape()) + 8)
end

return folds
