-- The rows from which columns' quantiles are taken.
local core = require "pacile.core"

local quantiles = {}

-- With this many rows, the share in one of 255 bins is right to about 7%.
local MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 50000, 2000, 1 << 21

---@class pacile.ColumnSample
---@field columns pacile.Matrix a row for each column
---@field rows integer
---@field used integer[] the columns that are not all zero

---The cells in a typical row. A column that the first rows use once does not count: it may owe its place in x to
---rows that must stay unseen.
---@param x pacile.Matrix
---@return number
function quantiles.typical_cells(x)
  local rows = math.min(x:shape(), FEWEST_ROWS)
  local first = core.matrix.slice(x, 1, rows)
  first = x:is_sparse() and first:select_columns(core.matrix.used_columns(first)) or first
  local _, _, counts = core.features.summarize(first)
  local cells = 1
  for _, count in ipairs(counts:row(1)) do
    cells = cells + (count > 1 and count or 0)
  end
  return cells / rows
end

---One row at random from each of many even stretches, so that sorted rows are safe.
---@param x pacile.Matrix
---@param rng pacile.Rng
---@return pacile.ColumnSample
function quantiles.sample(x, rng)
  local rows = x:shape()
  local count = rows <= FEWEST_ROWS and rows
    or math.floor(math.min(rows, MOST_ROWS, math.max(FEWEST_ROWS, MOST_CELLS / quantiles.typical_cells(x))))
  if count < rows then
    local chosen = {}
    for index = 1, count do
      chosen[index] = rng:integer((index - 1) * rows // count + 1, index * rows // count)
    end
    x = x:select_rows(chosen)
  end
  local columns = x:transpose()
  return { columns = columns, rows = count, used = core.ranks.used_rows(columns) }
end

return quantiles
