-- What models need to remember their columns and to find them again in other data.
local align = require "pacile.data.align"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local dates = require "pacile.data.dates"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local spelling = require "pacile.data.spelling"

local schema = {
  align = align.to,
  feature_names = layout.feature_names,
  label_names = layout.label_names,
  class_names = layout.class_names,
  inferred_features = layout.inferred_features,
  mark_missing = layout.mark_missing,
  x_columns = layout.x_columns,
}

---Checks a schema that came from an untrusted file.
---@param columns any
---@return boolean? valid
---@return string? problem
function schema.validate(columns)
  local valid, problem = layout.validate(columns)
  local kinds = valid and inputs.kinds_in(columns) or {}
  for _, kind in ipairs(kinds) do
    if not kind.is_valid(columns) then
      return nil, ('the description of the columns has a bad "%s"'):format(kind.name)
    end
  end
  if valid and columns.width == 0 and #kinds == 0 then
    return nil, 'the description of the columns has a bad "width"'
  end
  return valid, problem
end

local attached = setmetatable({}, { __mode = "k" })

---Lets the option `like` take this model.
---@param model any
---@param columns pacile.Schema
function schema.attach(model, columns)
  attached[model] = columns
end

schema.rule = check.rule("a data set or a model", function(value)
  return attached[value] ~= nil or dataset.is(value)
end)

---@param value any a data set or a model
---@return pacile.Schema
function schema.of(value)
  return attached[value] or dataset.schema(dataset.from(value, "the data"))
end

local function encode_number(value, name)
  if type(value) == "boolean" then
    return value and 1 or 0
  elseif type(value) == "number" then
    return value
  end
  return type(value) == "string" and spelling.truth(value)
    or check.fail("the feature %s must be a number, not %s", check.show(name), check.show(value))
end

local function encode_category(cells, feature, value, name)
  if value ~= value then
    return
  elseif type(value) ~= "string" and type(value) ~= "number" and type(value) ~= "boolean" then
    check.fail("the feature %s must be a category's name, not %s", check.show(name), check.show(value))
  end
  local place = type(value) ~= "string" and feature.find(check.show(value))
    or type(value) == "string" and (feature.find(value) or feature.find(spelling.clean(value)))
  for offset = 1, feature.count do
    cells[feature.first + offset - 1] = offset == place and 1 or 0
  end
  return not place and ("%s is a new category of %s"):format(check.show(value), check.show(name)) or nil
end

local function encode_date(cells, feature, value, name)
  local parts = type(value) == "string" and { feature.read_date(spelling.clean(value)) } or {}
  if parts[1] then
    table.move(parts, 2, feature.count + 1, feature.first, cells)
  elseif value == value and value ~= "" then
    check.fail('the feature %s must be a date such as "2024-01-31", not %s', check.show(name), check.show(value))
  end
end

-- For each schema, its features by name and a row in which all are missing.
local encoders = setmetatable({}, { __mode = "k" })

local function new_encoder(columns)
  local features, blank = {}, {}
  for _, name, first, categories in layout.features(columns) do
    local count = categories and #categories.values or 1
    local values = categories and categories.values
    features[name] = { first = first, count = count, values = values, find = values and spelling.finder(values) }
    for index = first, first + count - 1 do
      blank[index] = (not categories or layout.marks_missing(categories)) and core.matrix.missing or 0
    end
  end
  for _, source in ipairs(columns.dates and layout.sources(columns) or {}) do
    if source.date then
      local date = source.date --[[@as pacile.Dates]]
      features[source.name] = { first = source.first, count = date.parts, read_date = dates.reader(date.pattern) }
    end
  end
  encoders[columns] = { features = features, blank = blank, ignored = layout.positions(columns.ignored or {}) }
  return encoders[columns]
end

---A flat row from one that is keyed by the names of the source features. An absent feature is missing.
---@param columns pacile.Schema
---@param row table<string, number|string|boolean>
---@return number[]
---@return string? warning of the categories that the schema lacks
function schema.encode_row(columns, row)
  local encoder = encoders[columns] or new_encoder(columns)
  local cells = table.move(encoder.blank, 1, #encoder.blank, 1, {})
  local unknown = {}
  for name, value in next, row do
    local feature = encoder.features[name]
    if feature and feature.find then
      unknown[#unknown + 1] = encode_category(cells, feature, value, name)
    elseif feature and feature.read_date then
      encode_date(cells, feature, value, name)
    elseif feature then
      cells[feature.first] = encode_number(value, name)
    elseif not encoder.ignored[name] then
      local known = check.sorted_keys(encoder.features)
      check.fail("there is no feature %s%s", check.show(name), check.suggest(name, known))
    end
  end
  table.sort(unknown, core.precedes)
  return cells, unknown[1] and table.concat(unknown, "; ")
end

-- A model with more is served by sparse rows, and its names would take more room than its weights.
local MOST_NAMED_COLUMNS = 4096

---What C needs to encode the commonest rows as `encode_row` does. A number's name leads to its column, and an ignored
---one to false. A category's leads to the column of each value, and lists the first and last. Item 1 is a blank row.
---@alias pacile.RowNames table<string|integer, integer|false|table|string>

---@param columns pacile.Schema
---@return pacile.RowNames
function schema.row_names(columns)
  if layout.x_columns(columns) > MOST_NAMED_COLUMNS then
    return {}
  end
  local encoder, names, blank = encoders[columns] or new_encoder(columns), {}, {}
  for name in next, encoder.ignored do
    names[name] = false
  end
  for name, feature in next, encoder.features do
    names[name] = feature.values and { feature.first, feature.first + feature.count - 1 }
      or not feature.read_date and feature.first or nil
    for place, value in ipairs(feature.values or {}) do
      names[name][value] = feature.first + place - 1
    end
  end
  for column, cell in ipairs(encoder.blank) do
    blank[column] = string.pack("d", cell)
  end
  names[1] = table.concat(blank)
  return names
end

return schema
