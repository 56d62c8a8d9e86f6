-- Sketches of rows, in which exact and near copies lie close together. Answers play no part in them.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local report_progress = require "pacile.support.progress"

local matrix = core.matrix

local sketch = {}

-- Columns beyond these are compared as they are.
local MOST_SCALED = 1 << 16
-- The rows whose neighbours one pass finds.
local TOGETHER = 15
-- The rows that a quick search compares one with, in each band of the index.
local MOST_TRIED = 32

---What makes two rows copies of each other.
---@class pacile.Likeness
---@field scaling pacile.Matrix a row with each column's scale, and a row with the feature that it belongs to
---@field radius number the greatest distance between their sketches

---The radius of exact copies. It only allows for rounding.
sketch.EXACT = 1e-6

---@param data pacile.Data
---@param scaling pacile.Matrix
---@return pacile.Matrix
function sketch.of(data, scaling)
  local numbers, texts, raw = core.copies.project(data.x, scaling), {}, dataset.raw(data)
  for _, kind in ipairs(inputs.kinds) do
    for _, column in ipairs(raw[kind.name] or {}) do
      for row, entry in ipairs(column) do
        local text = kind.text_of and kind.text_of(entry) or entry
        texts[row] = texts[row] and texts[row] .. "\n" .. text or text
      end
    end
  end
  return texts[1] and matrix.join { numbers, core.copies.sign(texts) } or numbers
end

---What lies around a row: the nearest beyond a radius, and its distance; the greatest distance within the radius, and
---how many rows are there.
---@alias pacile.Neighbours fun(place: integer): integer, number, number, number

---Each search is a pass over the sketches, so it looks from several of the rows at once.
---@param sketches pacile.Matrix
---@param rows integer[]
---@param radius number
---@param progress? pacile.ProgressFunction
---@return pacile.Neighbours to call with each place among the rows in turn
function sketch.neighbours(sketches, rows, radius, progress)
  local found
  return function(place)
    if place % TOGETHER == 1 then
      report_progress(progress, "looking for copies", place - 1, #rows)
      found = core.copies.neighbours(sketches, batch.slice(rows, place, math.min(place + TOGETHER - 1, #rows)), radius)
    end
    local fields = found:row((place - 1) % TOGETHER + 1)
    return math.floor(fields[1]), fields[2], fields[3], fields[4]
  end
end

---For each row, the first that is within the radius of it, which may be itself.
---@param sketches pacile.Matrix
---@param radius number
---@param is_thorough? boolean a bound rests on it, so it must not give up where rows are crowded
---@return integer[]
function sketch.firsts(sketches, radius, is_thorough)
  local firsts = core.copies.index(sketches, radius):first_within(sketches, not is_thorough and MOST_TRIED or nil)
  for row, first in ipairs(firsts) do
    firsts[row] = first > 0 and first or row
  end
  return firsts
end

---@param firsts integer[]
---@return integer[] the rows that are their own first
function sketch.distinct(firsts)
  local rows = {}
  for row, first in ipairs(firsts) do
    rows[#rows + 1] = first == row and row or nil
  end
  return rows
end

---Each scaled column's mean, spread and count of cells that are not zero.
---@param x pacile.Matrix
function sketch.summarize(x)
  return core.features.summarize(select(2, x:shape()) > MOST_SCALED and x:select_columns(batch.range(1, MOST_SCALED))
    or x)
end

---A scaling that divides each column by its standard deviation.
---@param data? pacile.Data
---@return pacile.Matrix
function sketch.standardizing(data)
  local width = data and select(2, data.x:shape()) or 0
  if not data or width == 0 then
    return matrix.zeros(2, 0)
  end
  local means, spreads = sketch.summarize(data.x)
  local scales, features = spreads:row(1), {}
  for column, spread in ipairs(scales) do
    scales[column] = 1 / (spread > 1e-300 and spread or math.max(1, math.abs(means:get(1, column))))
  end
  for feature, _, first, categories in layout.features(dataset.schema(data)) do
    for column = first, math.min(#scales, first + (categories and #categories.values or 1) - 1) do
      features[column] = feature
    end
    if #features == #scales then
      break
    end
  end
  return matrix.new { scales, features }
end

---@param scaling pacile.Matrix
---@param unit number
---@return pacile.Matrix the scaling under which that distance is 1
function sketch.in_units(scaling, unit)
  return matrix.scale_rows(scaling, matrix.column { 1 / unit, 1 })
end

return sketch
