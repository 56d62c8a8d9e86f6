-- Rows by column name, which the library and an export read with the same code.
local check = require "pacile.support.check"
local core = require "pacile.core"
local dates = require "pacile.data.dates"
local layout = require "pacile.data.layout"
local markers = require "pacile.read.markers"
local new_reader = require "pacile.runtime.data.named_row"
local numbers = require "pacile.read.numbers"
local spelling = require "pacile.data.spelling"

local named_rows = {}

---@param schema pacile.Schema
---@return table<string|number, any>
local function markers_of(schema)
  local listed = schema.cell_options and schema.cell_options.missing
  local set = listed and {} or check.merge(markers.usual)
  for _, marker in ipairs(listed or {}) do
    set[spelling.clean(marker)] = true
  end
  return check.merge(set, layout.positions(schema.missing_numbers or {}))
end

---@param categories pacile.Categories
---@return boolean
local function marks_missing(categories)
  return layout.marks_missing(categories) and not categories.list
end

---The plain part of what the reader is built from.
---@param schema pacile.Schema
---@param date_reader fun(date: pacile.Dates): any
---@return pacile.RowSchema
function named_rows.describe(schema, date_reader)
  local categories, others = {}, {}
  for _, own in ipairs(schema.categories) do
    categories[own.column] = { values = own.values, list = own.list, marks_missing = marks_missing(own) }
  end
  for _, source in ipairs((schema.dates or schema.texts) and layout.sources(schema) or {}) do
    local date = source.date
    others[#others + 1] = (date or source.text) and { name = source.name, text = source.text, first = source.first,
      parts = date and date.parts, read_date = date and date_reader(date) }
  end
  return {
    sources = schema.width,
    names = schema.names,
    categories = categories,
    others = others,
    texts = #(schema.texts or {}),
    markers = markers_of(schema),
    usual_markers = markers.usual,
    tag_separator = schema.cell_options and schema.cell_options.tag_separator,
    decimal = schema.cell_options and schema.cell_options.decimal,
  }
end

---@param date pacile.Dates
local function date_reader(date)
  local read = dates.reader(date.pattern, date.skip)
  return function(text)
    local parts = { read(text) }
    return table.remove(parts, 1) and parts
  end
end

local readers = setmetatable({}, { __mode = "k" })

---@param schema pacile.Schema
local function reader_of(schema)
  readers[schema] = readers[schema] or new_reader(check.merge(named_rows.describe(schema, date_reader),
    { missing = core.matrix.missing, stand_ins = numbers.stand_ins, spelling = spelling, show = check.show,
      fail = check.fail }))
  return readers[schema]
end

---@param schema pacile.Schema
---@param row any a table by column name, or a text
---@return pacile.Matrix x
---@return string[]? texts
---@return string? warning of the categories that the schema lacks
function named_rows.read(schema, row)
  local reader = reader_of(schema)
  local x, texts, warning = reader.read(row)
  return reader.layout().is_sparse and core.matrix.sparse({ x }, layout.x_columns(schema))
    or core.matrix.from({ x }, "x"), texts, warning
end

-- A model with more is served by sparse rows, and its names would take more memory than its weights.
local MOST_NAMED_COLUMNS = 4096

---What C needs to read the commonest rows in the same way.
---@class pacile.RowNames
---A number's name leads to its place among the sources, an ignored one to false, and one that is left to Lua to "".
---A category's leads to the place of each value, with its own place as item 1.
---@field names table<string, integer|false|table|string>
---@field sources pacile.Matrix a row for each: how many values it has, and 1 if they are marked when it is missing
---@field vocabulary? pacile.core.Vocabulary for a row that is one text
---@field reads_decimals? boolean a point in a string is a decimal point

---@param schema pacile.Schema
---@return pacile.RowNames
function named_rows.for_core(schema)
  if schema.width > MOST_NAMED_COLUMNS then
    return { names = {}, sources = core.matrix.zeros(0, 2) }
  end
  local names, sources = {}, core.matrix.zeros(schema.width, 2)
  for _, name in ipairs(schema.ignored or {}) do
    names[name] = false
  end
  for name, column in next, reader_of(schema).layout().columns do
    names[name] = column.values and check.merge(column.places, { column.source }) or column.source or ""
  end
  for _, own in ipairs(schema.categories) do
    sources:set(own.column, 1, #own.values):set(own.column, 2, marks_missing(own) and 1 or 0)
  end
  local decimal = schema.cell_options and schema.cell_options.decimal
  return { names = names, sources = sources, reads_decimals = decimal ~= "," }
end

return named_rows
