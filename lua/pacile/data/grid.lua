-- A grid over a few columns, on which a row keeps its digest when it is saved again with fewer digits.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"

local matrix = core.matrix

local grid = {}

---@class pacile.Grid
---@field columns integer[]
---@field steps number[] 1 for a column of whole numbers
---@field chance number about the most that a new row has of falling in the cell of one that it was made for

-- The columns are chosen on so many rows and columns. Those of whole numbers count only beside fewer fractions.
local ROWS_SEEN, COLUMNS_SEEN, MOST_FRACTIONS = 64, 256, 8
-- The steps to try, in standard deviations. The first on which about this share of the rows meet is taken.
local STEPS, MOST_MERGED, MOST_MOVED = { 1 / 2, 1 / 8, 1 / 32, 1 / 128, 1 / 512 }, 0.001, 1000
-- Rounding may have moved a number by this share of a step.
local MARGIN = 1 / 8
-- Adding it rounds to a whole number.
local WHOLE = 1.5 * 2 ^ 52
local LEAST_SPREAD = 1e-100

---@param own pacile.Grid
---@param x pacile.Matrix
---@param shift number in steps
local function cells_of(own, x, shift)
  local steps = matrix.new { own.steps }
  return core.features.rescale(x:select_columns(own.columns):to_dense(), steps * -shift, steps) + WHOLE
end

---@param data pacile.Data
---@param cells pacile.Matrix in place of its numbers
local function digests_with(data, cells)
  return digest.inputs(dataset.wrap(check.merge(dataset.parts(data), { x = cells })))
end

---@param own pacile.Grid
---@param data pacile.Data
---@return pacile.Matrix
function grid.digests(own, data)
  return digests_with(data, cells_of(own, data.x, 0))
end

---The digests of every cell that a row may have been in before it was rounded.
---@param own pacile.Grid
---@param data pacile.Data
---@return pacile.Matrix
---@return integer[] rows that they are of
function grid.digests_around(own, data)
  local cells, rows = cells_of(own, data.x, -MARGIN), batch.range(1, data:size())
  local crosses = cells_of(own, data.x, MARGIN) - cells
  -- The fractions come first. Each further column could double the cells again.
  for place = 1, math.min(#own.columns, MOST_FRACTIONS) do
    local near = matrix.between(crosses:select_columns { place }:select_rows(rows), 1, math.huge)
    local beyond = cells:select_rows(near)
    for row = 1, #near do
      beyond:set(row, place, beyond:get(row, place) + 1)
    end
    cells, rows = matrix.stack { cells, beyond }, batch.stack { rows, batch.select(rows, near) }
  end
  return digests_with(data:select(rows), cells), rows
end

---The columns for a grid, with the spread of each that has fractions.
---@param x pacile.Matrix
---@return integer[]
---@return table<integer, number> spreads by place
local function columns_of(x)
  local rows, width = x:shape()
  local seen = x:select_rows(batch.map(batch.range(0, ROWS_SEEN - 1), function(place)
    return place * rows // ROWS_SEEN + 1
  end)):select_columns(batch.range(1, math.min(width, COLUMNS_SEEN))):to_dense()
  local spreads, fractions, whole, kept = select(2, core.features.summarize(seen)):row(1), {}, {}, {}
  for column, left in ipairs(select(3, core.features.summarize(seen + WHOLE - WHOLE - seen)):row(1)) do
    local spread = spreads[column]
    if left > 0 and spread > LEAST_SPREAD and spread < 1 / LEAST_SPREAD and #fractions < MOST_FRACTIONS then
      fractions[#fractions + 1], kept[#kept + 1] = column, spread
    elseif left == 0 then
      whole[#whole + 1] = column
    end
  end
  return batch.stack { fractions, #fractions < MOST_FRACTIONS and whole or {} }, kept
end

---The coarsest grid that keeps the rows apart, if they have fractions and there is one. Evenly spaced rows can fill a
---grid and never meet, so some are also moved at random, and must land in empty cells.
---@param data pacile.Data
---@return pacile.Grid?
function grid.of(data)
  local columns, spreads = columns_of(data.x)
  if not spreads[1] then
    return nil
  end
  local rows, few = data:size(), data:select(batch.range(1, math.min(data:size(), MOST_MOVED)))
  local moves = matrix.join { core.rng.new(1):normal(few:size(), #spreads),
    matrix.zeros(few:size(), #columns - #spreads) }
  for _, step in ipairs(STEPS) do
    local own = { columns = columns, steps = batch.map(columns, function(_, place)
      return spreads[place] and spreads[place] * step or 1
    end) }
    local moved = digests_with(few, cells_of(own, few.x, 0):add_scaled(moves, 1 / step))
    local apart = select(2, core.digest.first_copies(matrix.stack { grid.digests(own, data), moved }))
    local merged = rows + few:size() - apart
    if merged <= MOST_MERGED * rows then
      -- Two rows that meet both stand for a new one that would. Few meetings say little, so some are added.
      own.chance = 2 * (merged + 2) / rows
      return own
    end
  end
end

---Takes a grid from a saved file.
grid.saved = check.record {
  columns = check.required(check.list_of(check.whole(1, COLUMNS_SEEN))),
  steps = check.required(check.list_of(check.positive)),
  chance = check.required(check.positive),
}

return grid
