-- What a schema holds, and what follows from it alone.
local check = require "pacile.support.check"
local core = require "pacile.core"

local layout = {}

---A source column that becomes one indicator column for each of its values.
---@class pacile.Categories
---@field column integer its place among the source features
---@field values string[]
---@field inferred? boolean the values came from the rows, not from a header
---@field list? true a row may have several of them

---The reader's options that decide what a cell means, where the user gave them.
---@class pacile.CellOptions
---@field missing? string[]
---@field decimal? string
---@field tag_separator? string
---@field quote? boolean
---@field encoding? string

---A source column of dates, which becomes several features in a row.
---@class pacile.Dates
---@field name string
---@field column integer the place of the first among the features
---@field parts integer
---@field skip? integer so many of a date's first parts are no features
---@field pattern? string in the letters of an ARFF header

---Says how source columns become x and y. It is never changed, and it survives JSON.
---@class pacile.Schema
---@field width integer the source features
---@field names? string[] theirs, when the source had names
---@field categories pacile.Categories[] in column order
---@field outputs integer the columns of y
---@field labels? string[] their names
---@field parents? integer[]
---@field tags? string the source column that lists each row's labels
---@field target? string the source column that holds each row's class
---@field classes? string[]
---@field quantities? true the labels are numeric answers
---@field texts? string[] the columns of free text, which are not among the features
---@field text_places? integer[] where each stood among the columns that are used; otherwise they came last
---@field dates? pacile.Dates[] in column order
---@field sorted_classes? true nobody gave their order, so the reader sorted them
---@field groups? string the source column that names each row's group
---@field group_noun? string what a group is, where the format gives them
---@field time? string|true the source column of each row's time, or the order of the rows
---@field time_is_date? true the times are seconds since 1970
---@field time_pattern? string
---@field left_out? { name: string, reason: string }[] columns that would give the answer away
---@field few_groups? string[] columns that name entities, but so few that they are categories
---@field given? { predicted?: string[], score?: string[], row_loss?: string } the columns of another model's outputs
---@field by? string the categorical feature, or the column of classes, that names each row's subgroup
---@field by_only? string a feature that is read for subgroups, and not learnt from
---@field cell_options? pacile.CellOptions
---@field missing_numbers? number[] what marks a missing cell in a column of numbers, however a row arrives
---@field ignored? string[] source columns that were left out
---@field base? integer the index of the first feature in a LIBSVM file
---@field label_side? integer where the answers stood: so many columns from the left or, if negative, the right

---The fields that say what is drawn independently.
layout.unit_fields = { "groups", "group_noun", "time", "time_is_date", "time_pattern" }

---@param schema pacile.Schema
---@return integer
function layout.x_columns(schema)
  local count = schema.width
  for _, categories in ipairs(schema.categories) do
    count = count + #categories.values - 1
  end
  return count
end

---@param list any[]
---@return table<any, integer>
function layout.positions(list)
  local positions = {}
  for index, item in ipairs(list) do
    positions[item] = index
  end
  return positions
end

---Visits each source feature: its place, its name, its first column in x, and its categories if it has any.
---@param schema pacile.Schema
---@return fun(): integer?, string, integer, pacile.Categories?
function layout.features(schema)
  local column, next_x, next_categories = 0, 1, 1
  return function()
    column = column + 1
    local first, categories = next_x, schema.categories[next_categories] --[[@as pacile.Categories?]]
    if categories and categories.column == column then
      next_x, next_categories = next_x + #categories.values, next_categories + 1
    else
      next_x, categories = next_x + 1, nil
    end
    return column <= schema.width and column or nil, schema.names and schema.names[column] or "x" .. column, first,
      categories
  end
end

---A column that a file must have: one of numbers, unless it has one of the optional fields.
---@class pacile.UsedColumn
---@field name string
---@field first? integer its first column in x
---@field categories? pacile.Categories
---@field date? pacile.Dates
---@field text? integer its place among the texts

---The columns that are used, in the order in which they stood.
---@param schema pacile.Schema
---@return pacile.UsedColumn[]
function layout.sources(schema)
  local sources, dates, next_column = {}, {}, 1
  for _, date in ipairs(schema.dates or {}) do
    dates[date.column] = date
  end
  for column, name, first, categories in layout.features(schema) do
    local date = dates[column]
    if column == next_column then
      sources[#sources + 1] = { name = date and date.name or name, first = first, categories = categories, date = date }
      next_column = column + (date and date.parts or 1)
    end
  end
  for index, name in ipairs(schema.texts or {}) do
    local place = schema.text_places and schema.text_places[index] or #sources + 1
    table.insert(sources, math.min(place, #sources + 1), { name = name, text = index })
  end
  return sources
end

---@param schema pacile.Schema
---@return integer
function layout.count_sources(schema)
  local count = schema.width + #(schema.texts or {})
  for _, date in ipairs(schema.dates or {}) do
    count = count - date.parts + 1
  end
  return count
end

---@param schema pacile.Schema
---@return string[]
function layout.feature_names(schema)
  local names = {}
  for _, name, first, categories in layout.features(schema) do
    if categories then
      for offset, value in ipairs(categories.values) do
        names[first + offset - 1] = name .. "=" .. value
      end
    else
      names[first] = name
    end
  end
  return names
end

---@param schema pacile.Schema
---@return string[]
function layout.label_names(schema)
  local names = {}
  for index = 1, schema.outputs do
    names[index] = schema.labels and schema.labels[index] or "y" .. index
  end
  return names
end

---@param schema pacile.Schema
---@return string[]?
function layout.class_names(schema)
  return schema.classes and table.move(schema.classes, 1, #schema.classes, 1, {})
end

---The columns that hold another model's outputs, if any do.
---@param schema pacile.Schema
---@return string[]?
function layout.given_names(schema)
  local given, names = schema.given or {}, {}
  for _, list in ipairs { given.predicted or { given.row_loss }, given.score } do
    table.move(list, 1, #list, #names + 1, names)
  end
  return schema.given and names
end

---The columns of x that exist only because of what the rows held.
---@param schema pacile.Schema
---@return integer[]
function layout.inferred_features(schema)
  local columns, shift = {}, 0
  for _, categories in ipairs(schema.categories) do
    for offset = 0, categories.inferred and #categories.values - 1 or -1 do
      columns[#columns + 1] = categories.column + shift + offset
    end
    shift = shift + #categories.values - 1
  end
  return columns
end

---x with a missing cell for each number that marks one.
---@param schema pacile.Schema
---@param x pacile.Matrix
---@return pacile.Matrix
function layout.mark_missing(schema, x)
  for _, marker in ipairs(schema.missing_numbers or {}) do
    local markers = {}
    for _, _, first, categories in layout.features(schema) do
      for column = first, first + (categories and #categories.values or 1) - 1 do
        markers[column] = categories and core.matrix.missing or marker
      end
    end
    x = core.features.mark_missing(x, core.matrix.new { markers })
  end
  return x
end

-- A missing cell marks every indicator of a declared category. With more of them, that would not be linear.
local MAX_MARKED = 256

---Whether a missing cell is missing in each indicator column. Otherwise it is zero in each.
---@param categories pacile.Categories
---@return boolean
function layout.marks_missing(categories)
  return not categories.inferred and #categories.values <= MAX_MARKED
end

---Sorts the names of classes or tags in place: by value if all are numbers, and otherwise by bytes.
---@param names string[]
---@return string[]
function layout.sort_answers(names)
  local values = {}
  for _, name in ipairs(names) do
    values[name] = core.read.number(name, ".")
    if not values[name] then
      table.sort(names, core.precedes)
      return names
    end
  end
  table.sort(names, function(a, b)
    return values[a] < values[b] or (values[a] == values[b] and core.precedes(a, b))
  end)
  return names
end

local function is_whole(value, low, high)
  return math.type(value) == "integer" and value >= low and value <= high
end

---Whether a value is a list of different strings, and of that many if a count is given.
---@param list any
---@param count? integer
---@return boolean
function layout.are_names(list, count)
  if not check.is_list(list) or (count and rawlen(list) ~= count) then
    return false
  end
  local seen = {}
  for _, name in next, list do
    if type(name) ~= "string" or seen[name] then
      return false
    end
    seen[name] = true
  end
  return true
end

local function are_categories(list, width)
  if not check.is_list(list) then
    return false
  end
  local previous = 0
  for _, entry in ipairs(list) do
    if type(entry) ~= "table" or not is_whole(entry.column, previous + 1, width) then
      return false
    elseif not layout.are_names(entry.values) or #entry.values == 0 or (entry.inferred or true) ~= true
      or (entry.list or true) ~= true then
      return false
    end
    previous = entry.column
  end
  return true
end

local function are_dates(list, schema)
  local categorical, reach = {}, 0
  for _, categories in ipairs(schema.categories) do
    categorical[categories.column] = true
  end
  for _, date in ipairs(check.is_list(list) and list or { false }) do
    if type(date) ~= "table" or type(date.name) ~= "string" or type(date.pattern or "") ~= "string"
      or not is_whole(date.skip or 0, 0, 3) or not is_whole(date.parts, 1, 4 - (date.skip or 0))
      or not is_whole(date.column, reach + 1, schema.width - date.parts + 1) then
      return false
    end
    reach = date.column + date.parts - 1
    for column = date.column, reach do
      if categorical[column] then
        return false
      end
    end
  end
  return true
end

---@param list any
---@param count integer
---@return boolean
function layout.are_parents(list, count)
  if not check.is_list(list) or rawlen(list) ~= count then
    return false
  end
  for _, parent in next, list do
    if not is_whole(parent, 0, count) then
      return false
    end
  end
  return true
end

local MAX_SIDE = 0x7fffffff

layout.cell_options = {
  missing = check.list_of(check.string),
  decimal = check.one_of(".", ","),
  tag_separator = check.validator("one mark", function(value)
    return type(value) == "string" and value:find("^[\t !#-*,/:-@[-`{-~]$") ~= nil
  end),
  quote = check.boolean,
  -- iconv gives a meaning of their own to slashes and to the empty name.
  encoding = check.validator("an encoding's name", function(value)
    return type(value) == "string" and #value <= 40 and value:find("^[A-Za-z0-9][A-Za-z0-9._:-]*$") ~= nil
  end),
}

---A test that raises for a value that the validator refuses.
---@param validator pacile.Validator
local function follows(validator)
  return function(value)
    return check.value("the description of the columns", value, validator)
  end
end

-- In order: a test may rely on the fields above it.
---@type { [1]: string, [2]: (fun(value: any, schema: table): any), required: boolean? }[]
local FIELDS = {
  { "width", function(value) return is_whole(value, 0, MAX_SIDE) end, required = true },
  { "outputs", function(value) return is_whole(value, 0, MAX_SIDE) end, required = true },
  { "names", function(value, schema) return layout.are_names(value, schema.width) end },
  { "categories", function(value, schema) return are_categories(value, schema.width) end, required = true },
  { "labels", function(value, schema) return layout.are_names(value, schema.outputs) end },
  { "parents", function(value, schema) return layout.are_parents(value, schema.outputs) end },
  { "classes", function(value, schema) return layout.are_names(value) and #value > 0 and schema.outputs == 1 end },
  { "tags", function(value, schema) return type(value) == "string" and schema.labels and not schema.classes end },
  { "target", function(value, schema) return type(value) == "string" and schema.classes end },
  { "quantities", function(value, schema) return value == true and not (schema.classes or schema.tags) end },
  { "dates", are_dates },
  { "text_places", follows(check.list_of(check.count)) },
  { "sorted_classes", function(value) return value == true end },
  { "groups", follows(check.string) },
  { "group_noun", follows(check.string) },
  { "time", function(value, schema) return (value == true or type(value) == "string") and not schema.groups end },
  { "time_is_date", function(value) return value == true end },
  { "time_pattern", follows(check.string) },
  { "left_out", follows(check.list_of(check.record { name = check.required(check.string),
    reason = check.required(check.string) })) },
  { "few_groups", function(value) return layout.are_names(value) end },
  { "given", follows(check.record { predicted = check.list_of(check.string), score = check.list_of(check.string),
    row_loss = check.string }) },
  { "by", follows(check.string) },
  { "by_only", function(value, schema) return type(value) == "string" and schema.by end },
  { "cell_options", follows(check.record(layout.cell_options)) },
  { "missing_numbers", follows(check.list_of(check.number)) },
  { "ignored", function(value) return layout.are_names(value) end },
  { "base", function(value, schema) return is_whole(value, 0, 1) and #schema.categories == 0 end },
  { "label_side", function(value) return is_whole(value, -MAX_SIDE, MAX_SIDE) and value ~= 0 end },
}

---Checks a schema that came from an untrusted file.
---@param schema any
---@return boolean? valid
---@return string? problem
function layout.validate(schema)
  if type(schema) ~= "table" then
    return nil, "the description of the columns is missing"
  end
  for _, field in ipairs(FIELDS) do
    local name, accepts = field[1], field[2]
    if (field.required or schema[name] ~= nil) and not accepts(schema[name], schema) then
      return nil, ('the description of the columns has a bad "%s"'):format(name)
    end
  end
  return true
end

return layout
