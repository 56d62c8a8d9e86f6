-- Reads a row in an exported model, as `serving.raw` does. A missing cell is NaN.
-- A sparse row stays sparse, so that its cost does not grow with the width.
local fail = require "pacile.runtime.fail"
local named_row = require "pacile.runtime.data.named_row"
local new_spelling = require "pacile.runtime.data.spelling"

local show = fail.show

local MISSING = 0 / 0

local function indicator_columns(schema)
  local is_indicator, shift = {}, 0
  for source = 1, next(schema.categories) and schema.sources or 0 do
    local count = schema.categories[source] and #schema.categories[source].values
    for offset = 1, count or 0 do
      is_indicator[source + shift + offset - 1] = true
    end
    shift = shift + (count or 1) - 1
  end
  return is_indicator
end

return function(schema)
  schema.missing, schema.spelling, schema.show, schema.fail = MISSING, new_spelling(schema.unicode), show, fail.with
  local width, markers = schema.width, schema.markers
  local is_indicator, by_name = indicator_columns(schema), named_row(schema)

  local function checked(value, column)
    if value == math.huge or value == -math.huge then
      fail.with("x has %s at column %d, where a finite number must be", show(value), column)
    end
    return markers[value] and not is_indicator[column] and MISSING or value + 0.0
  end

  local function sparse(row)
    local columns, values = {}, {}
    for column in next, row do
      columns[#columns + 1] = column
    end
    table.sort(columns)
    for index, column in ipairs(columns) do
      values[index] = checked(row[column], column)
    end
    return { width = width, columns = columns, values = values }
  end

  -- A list has every column. A table with gaps is a sparse row.
  local function by_number(row)
    local count, last = 0, 0
    for column, value in next, row do
      if type(column) ~= "number" or column < 1 or column % 1 ~= 0 then
        fail.with("a row by number has the key %s", show(column))
      elseif type(value) ~= "number" then
        fail.with("x has a %s at column %s, where a number must be", type(value), show(column))
      end
      count, last = count + 1, column > last and column or last
    end
    if last > width or last == count and count < width then
      fail.with("x has %s features, but the model takes %d", show(last), width)
    elseif count < width and not markers[0] then
      return sparse(row)
    end
    local x = {}
    for column = 1, width do
      x[column] = checked(row[column] or 0, column)
    end
    return x
  end

  return function(row)
    if type(row) == "table" and type(next(row)) == "number" and schema.texts == 0 then
      return { x = by_number(row) }
    end
    local x, texts, warning = by_name.read(row)
    return { x = by_name.layout().is_sparse and sparse(x) or x, texts = texts }, warning
  end
end
