-- Data sets: features, answers and their names.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local fields = require "pacile.data.fields"
local groups = require "pacile.data.groups"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"

local dataset = {}

---@class pacile.Data
---@field x pacile.Matrix the features. It is sparse if the file is, or if categories add more than 256 columns
---@field y any the answers: a matrix, which is sparse for over 256 tags, a list if they are not numbers, or nil
---@field feature_names string[] one for each column of x. To rename, assign a new list
---@field label_names string[] the same for y
---@field class_names? string[] set when y is one column of classes, counted from 1
---@field quantity_names? string[] set when the columns of y are numbers to predict
---@field texts? string[]|table<string, string[]> a text for each row, or several such lists by name
---@field items? pacile.ItemRow[] each row's items
---@field tokens? pacile.Sequence[] each row's sequence
---@field tags? string[][] each sequence's tags: the same list as y
---@field trees? pacile.Tree[] or each sequence's dependency tree, likewise
---@field parents? integer[] each label's parent, 0 for the root
---@field groups? pacile.Groups each row's group
---@field time? number[] each row's time. A data set has groups or time, never both
---@field warnings string[] what the reader left out or decided; at most 100
local Data = {}

-- Each data set's schema, and the lists that it was given. A list that a script replaces overrides the schema.
local origins = setmetatable({}, { __mode = "k" })

-- The lists that data sets hold as y. Part of one stays a list, even if its answers happen to look like a matrix.
local answer_lists = setmetatable({}, { __mode = "k" })

local LISTS = {
  feature_names = layout.feature_names,
  label_names = layout.label_names,
  class_names = layout.class_names,
  quantity_names = function(schema)
    return schema.quantities and layout.label_names(schema)
  end,
  parents = function(schema)
    return schema.parents and table.move(schema.parents, 1, #schema.parents, 1, {})
  end,
}

local metatable = { __name = "pacile.data" }

-- The lists are made on first use, as a sparse file may have millions of columns. So is a dense x of many indicators.
function metatable.__index(data, key)
  local origin = origins[data]
  if origin and LISTS[key] then
    origin[key] = LISTS[key](origin.schema)
    rawset(data, key, origin[key])
    return origin[key]
  elseif origin and key == "x" and origin.compact_x then
    data.x = origin.compact_x:to_dense()
    return data.x
  end
  return Data[key]
end

function metatable.__newindex(data, key, value)
  rawset(data, key, value)
  if key == "x" and origins[data] then
    origins[data].compact_x = nil
  end
end

function metatable.__pairs(data)
  local _ = origins[data] and data.x
  return next, data, nil
end

---@param value table a data set, or a table that stands for one
---@return any x as it is stored
---@return boolean is_compact
local function stored_x(value)
  local compact = origins[value] and origins[value].compact_x
  return compact or rawget(value, "x"), compact ~= nil
end

---What a warning bears on: a certificate's claim, or what the columns can hold.
---@alias pacile.Topic "claim"|"columns"

---@class pacile.DataParts
---@field x pacile.Matrix
---@field is_compact? boolean x has one cell for each category, and stands for its dense copy
---@field y any
---@field schema pacile.Schema
---@field inputs? pacile.Inputs
---@field shuffled? boolean the rows are known to be in random order
---@field groups? pacile.Groups
---@field time? number[]
---@field unseen? pacile.Unseen the tags or class that y has no place for
---@field warnings? string[]
---@field topics? table<string, pacile.Topic> by warning

---@param parts pacile.DataParts
---@return pacile.Data
function dataset.wrap(parts)
  local warnings = parts.warnings or {}
  local data = { x = not parts.is_compact and parts.x or nil, y = parts.y, groups = parts.groups, time = parts.time,
    warnings = table.move(warnings, 1, #warnings, 1, {}) }
  local exposed = {}
  for _, kind in ipairs(inputs.kinds_in(parts.schema)) do
    for field, value in next, kind.expose(parts) do
      data[field], exposed[field] = value, value
    end
  end
  origins[data] = { schema = parts.schema, inputs = parts.inputs or {}, exposed = exposed, unseen = parts.unseen,
    topics = parts.topics, shuffled = parts.shuffled, compact_x = parts.is_compact and parts.x or nil }
  if type(parts.y) == "table" then
    answer_lists[parts.y] = true
  end
  return setmetatable(data, metatable)
end

---The parts of a data set that `from` or `check` has returned, to change and wrap again.
---@param data pacile.Data
---@param as_stored? boolean a compact x is not expanded
---@return pacile.DataParts
function dataset.parts(data, as_stored)
  local origin = origins[data]
  return {
    x = as_stored and origin.compact_x or data.x,
    is_compact = as_stored and origin.compact_x ~= nil,
    y = data.y,
    schema = origin.schema,
    inputs = origin.inputs,
    shuffled = origin.shuffled,
    groups = data.groups,
    time = data.time,
    unseen = origin.unseen,
    warnings = data.warnings,
    topics = origin.topics,
  }
end

---@param value any
---@return boolean
function dataset.is(value)
  return origins[value] ~= nil
end

---Whether a value is a data set, or a table that stands for one.
---@param value any
---@return boolean
function dataset.has_rows(value)
  return type(value) == "table" and (stored_x(value) ~= nil or inputs.are_in(value))
end

---Answers as a data set holds them: a dense matrix, or a list of values that are not rows of numbers.
---@param y any
---@param rows integer
---@param what string
---@return pacile.Answers
function dataset.checked_answers(y, rows, what)
  return fields.answers(y, rows, answer_lists[y] ~= nil, what)
end

---The lists that a script set, as opposed to those that came from the schema.
---@param value table
---@return table<string, any>
local function own_lists(value)
  local lists = {}
  for field in next, LISTS do
    local list = rawget(value, field)
    lists[field] = list ~= (origins[value] or {})[field] and list or nil
  end
  return lists
end

local TIME = check.either(check.boolean, check.list_of(check.number))

---Each row's group, or else its time. `time = true` stands for the order of the rows.
---@param value table
---@param rows integer
---@param what string
---@return pacile.Groups?
---@return number[]?
local function checked_unit(value, rows, what)
  local names, time = rawget(value, "groups"), rawget(value, "time")
  names = names and check.value(what .. ": groups", names, groups.validator) or nil
  time = time and check.value(what .. ": time", time, TIME) or nil
  if time == true then
    time = {}
    for row = 1, rows do
      time[row] = row
    end
  end
  if names and time then
    check.fail("%s has both groups and time; give one, as the unit that is drawn anew", what)
  elseif #(names or time or {}) ~= rows and (names or time) then
    check.fail("%s: %s has %d entries for %d rows", what, names and "groups" or "time", #(names or time), rows)
  end
  return names, time
end

---A checked data set, with or without answers, from a data set or a plain table. It copies no matrix.
---@param value any
---@param what string
---@return pacile.Data
function dataset.from(value, what)
  if not dataset.has_rows(value) then
    check.fail("%s must be a data set or a table { x = ..., y = ... }, not %s", what, check.show(value))
  end
  local origin = origins[value] or {}
  local schema = check.merge(origin.schema or {})
  local others, input_rows, implied_answers = inputs.take(value, schema, origin, what)
  -- Given losses need no features.
  local given, is_compact = stored_x(value)
  input_rows = input_rows or schema.given and core.matrix.is_matrix(given) and given:shape() or nil
  local x, y = fields.features(given, input_rows, what), implied_answers or rawget(value, "y")
  local rows, columns = x:shape()
  if y ~= nil then
    y = fields.answers(y, rows, implied_answers ~= nil or answer_lists[y] ~= nil, what)
  end
  local lists = own_lists(value)
  fields.describe_features(schema, lists, columns, what)
  fields.describe_answers(schema, lists, y, what)
  local warnings, names, time = rawget(value, "warnings"), checked_unit(value, rows, what)
  return dataset.wrap {
    x = x,
    is_compact = is_compact,
    y = y,
    schema = schema,
    inputs = others,
    shuffled = origin.shuffled,
    groups = names,
    time = time,
    unseen = origin.unseen,
    warnings = check.is_list(warnings) and warnings or nil,
    topics = origin.topics,
  }
end

---The same, but it must have answers.
---@param value any
---@param what string
---@return pacile.Data
function dataset.check(value, what)
  local data = dataset.from(value, what)
  if data.y == nil then
    check.fail("%s has no labels: give y, or read the file with the option labels, tags, target or xml", what)
  end
  return data
end

---The schema of a data set that `from` or `check` has just returned.
---@param data pacile.Data
---@return pacile.Schema
function dataset.schema(data)
  return origins[data].schema
end

---@param data pacile.Data
---@return pacile.Raw
function dataset.raw(data)
  local raw = check.merge(origins[data].inputs)
  raw.x = data.x
  return raw
end

---Whether its rows have inputs beside x.
---@param data pacile.Data
---@return boolean
function dataset.has_inputs(data)
  return next(origins[data].inputs) ~= nil
end

---@param data pacile.Data
---@return pacile.Data
function dataset.without_answers(data)
  local parts = dataset.parts(data, true)
  parts.y, parts.unseen = nil, nil
  return dataset.wrap(parts)
end

---The rows that its rows hold, if they do and came from a file. Otherwise the data set itself.
---@param data pacile.Data
---@return pacile.Data
function dataset.flattened(data)
  local flatten = inputs.of(origins[data].schema).flatten
  return flatten and dataset.wrap(flatten(dataset.parts(data))) or data
end

-- Wider rows than this may be mostly indicators of categories.
local MOST_DENSE_COLUMNS = 16

---The same data set, with a sparse x if that is much smaller. It is for work that the storage has no say in.
---@param data pacile.Data
---@return pacile.Data
function dataset.compacted(data)
  local parts = dataset.parts(data, true)
  local rows, width = parts.x:shape()
  if not parts.is_compact
    and (parts.x:is_sparse() or width <= MOST_DENSE_COLUMNS or 3 * parts.x:count_nonzero() >= rows * width) then
    return data
  end
  parts.x, parts.is_compact = parts.is_compact and parts.x or parts.x:to_sparse(), nil
  return dataset.wrap(parts)
end

---These rows of a data set, which are in random order.
---@param data pacile.Data
---@param rows integer[]
---@return pacile.Data
function dataset.shuffled(data, rows)
  local parts = dataset.parts(data:select(rows), true)
  parts.shuffled = true
  return dataset.wrap(parts)
end

---@param data pacile.Data
---@return pacile.Unseen?
function dataset.unseen(data)
  return origins[data].unseen
end

---@param data pacile.Data
---@param topic pacile.Topic
---@return string[]
function dataset.warnings_about(data, topic)
  local topics, list = origins[data].topics or {}, {}
  for _, warning in ipairs(data.warnings) do
    list[#list + 1] = topics[warning] == topic and warning or nil
  end
  return list
end

local function checked_self(data)
  if not dataset.is(data) then
    check.fail("expected a data set, not %s (call methods with a colon)", check.show(data))
  end
  return dataset.from(data, "the data set")
end

---The number of rows.
---@return integer
function Data:size()
  local x = dataset.is(self) and stored_x(self)
  return ((core.matrix.is_matrix(x) and x or stored_x(checked_self(self))):shape())
end

---A new data set of these rows, in this order.
---@param rows integer[]
---@return pacile.Data
function Data:select(rows)
  local parts = dataset.parts(checked_self(self), true)
  parts.x = parts.x:select_rows(rows)
  parts.y = batch.select(parts.y, rows)
  parts.groups, parts.unseen = batch.select(parts.groups, rows), batch.select(parts.unseen, rows)
  parts.time = batch.select(parts.time, rows)
  parts.shuffled, parts.inputs = nil, inputs.map(parts.inputs, function(column)
    return batch.select(column, rows)
  end)
  return dataset.wrap(parts)
end

function metatable.__tostring(value)
  local data = checked_self(value)
  local schema, rows, columns = dataset.schema(data), stored_x(data):shape()
  local answers = data.y == nil and "no labels"
    or schema.classes and #schema.classes .. " classes"
    or schema.outputs .. (schema.quantities and " quantities" or " labels")
  for _, kind in ipairs(inputs.kinds_in(schema)) do
    answers = kind.fields[1] .. ", " .. answers
  end
  return ("data set: %d rows, %d features, %s"):format(rows, columns, answers)
end

return dataset
