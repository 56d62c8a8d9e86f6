-- Reads a row in an exported model, as `one_row.raw` does. A missing cell is NaN.
-- A sparse row stays sparse, so that its cost does not grow with the width.
local fail = require "pacile.runtime.fail"
local spelling = require "pacile.runtime.data.spelling"

local show = fail.show

local MISSING = 0 / 0

-- The features by name, and a row in which all are missing.
local function lay_out(schema)
  local features, blank = {}, {}
  for column = 1, schema.sources do
    local categories = schema.categories[column]
    local count = categories and #categories.values or 1
    local find = categories and spelling.finder(categories.values, categories.truths)
    local name = schema.names and schema.names[column] or "x" .. column
    features[name] = { first = #blank + 1, count = count, find = find }
    for index = #blank + 1, #blank + count do
      blank[index] = (not categories or categories.marks_missing) and MISSING or 0.0
    end
  end
  for name, date in pairs(schema.dates) do
    features[name] = date
  end
  return { features = features, blank = blank }
end

local function indicator_columns(schema)
  local is_indicator = {}
  for _, categories in pairs(schema.categories) do
    for offset = 1, #categories.values do
      is_indicator[categories.first + offset - 1] = true
    end
  end
  return is_indicator
end

local function number_of(value, name)
  if type(value) == "boolean" then
    return value and 1 or 0
  end
  return type(value) == "string" and spelling.truth(value)
    or fail.with("the feature %s must be a number, not %s", show(name), show(value))
end

local function precedes(a, b)
  local at = 1
  while at <= #a and a:byte(at) == b:byte(at) do
    at = at + 1
  end
  return (a:byte(at) or -1) < (b:byte(at) or -1)
end

return function(schema)
  local width, markers, others = schema.width, schema.markers, schema.others
  local is_indicator, layout = indicator_columns(schema), nil

  local function checked(value, column)
    if value == math.huge or value == -math.huge then
      fail.with("x has %s at column %d, where a finite number must be", show(value), column)
    end
    return markers[value] and not is_indicator[column] and MISSING or value + 0.0
  end

  local function put_category(x, feature, value, name)
    local kind = type(value)
    if kind ~= "string" and kind ~= "number" and kind ~= "boolean" then
      fail.with("the feature %s must be a category's name, not %s", show(name), show(value))
    end
    local place = feature.find(kind == "string" and value or show(value))
      or kind == "string" and feature.find(schema.clean(value))
    for offset = 1, feature.count do
      x[feature.first + offset - 1] = offset == place and 1.0 or 0.0
    end
    return place
  end

  local function put_date(x, feature, value, name)
    local parts = type(value) == "string" and feature.read_date(schema.clean(value)) or {}
    if not parts[1] and value == value and value ~= "" then
      fail.with('the feature %s must be a date such as "2024-01-31", not %s', show(name), show(value))
    end
    for part = 1, parts[1] and feature.count or 0 do
      x[feature.first + part - 1] = checked(parts[part], feature.first + part - 1)
    end
  end

  local function by_name(row)
    layout = layout or lay_out(schema)
    local features, blank, x, unknown = layout.features, layout.blank, {}, nil
    for column = 1, width do
      x[column] = blank[column]
    end
    for name, value in next, row do
      local feature = features[name]
      if not feature then
        if not schema.ignored[name] then
          fail.with("there is no feature %s", show(name))
        end
      elseif feature.read_date then
        put_date(x, feature, value, name)
      elseif not feature.find then
        x[feature.first] = checked(type(value) == "number" and value or number_of(value, name), feature.first)
      elseif value == value and not put_category(x, feature, value, name) then
        unknown = unknown or {}
        unknown[#unknown + 1] = ("%s is a new category of %s"):format(show(value), show(name))
      end
    end
    if unknown then
      table.sort(unknown, precedes)
    end
    return x, unknown and table.concat(unknown, "; ")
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
    local raw = {}
    for index = 1, #others do
      raw[others[index].name], row = others[index].take(row)
    end
    if type(row) ~= "table" then
      fail.with("the row must be a table, not %s", show(row))
    end
    local x, warning = (type(next(row)) == "number" and by_number or by_name)(row)
    raw.x = x
    return raw, warning
  end
end
