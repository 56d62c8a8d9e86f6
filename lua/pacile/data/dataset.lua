-- Data sets: features, answers and their names.
local check = require "pacile.support.check"
local core = require "pacile.core"
local groups = require "pacile.data.groups"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"

local dataset = {}

---@class pacile.Data
---@field x pacile.Matrix
---@field y any a dense matrix; a list, for answers that are not rows of numbers; or nil
---@field feature_names string[]
---@field label_names string[]
---@field class_names? string[] when y is one column of classes counted from 1
---@field quantity_names? string[] when y has a column for each of these numbers
---@field texts? string[]|table<string, string[]> a lone column, or several by name
---@field tokens? pacile.Sequence[]
---@field tags? string[][] the same list as y
---@field parents? integer[] each label's parent, 0 for the root
---@field groups? pacile.Groups
---@field warnings string[]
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

-- The lists are made on first use: a sparse file may have millions of columns.
function metatable.__index(data, key)
  local origin = origins[data]
  if origin and LISTS[key] then
    origin[key] = LISTS[key](origin.schema)
    rawset(data, key, origin[key])
    return origin[key]
  end
  return Data[key]
end

---What a warning bears on: a certificate's claim, or what the columns can hold.
---@alias pacile.Topic "claim"|"columns"

---@class pacile.DataParts
---@field x pacile.Matrix
---@field y any
---@field schema pacile.Schema
---@field inputs? pacile.Inputs
---@field shuffled? boolean the rows are known to be in random order
---@field groups? pacile.Groups
---@field unlisted? pacile.Unlisted the tags or class that y has no place for
---@field warnings? string[]
---@field topics? table<string, pacile.Topic> by warning

---@param parts pacile.DataParts
---@return pacile.Data
function dataset.wrap(parts)
  local warnings = parts.warnings or {}
  local data = { x = parts.x, y = parts.y, groups = parts.groups, warnings = table.move(warnings, 1, #warnings, 1, {}) }
  local exposed = {}
  for _, kind in ipairs(inputs.kinds_in(parts.schema)) do
    for field, value in next, kind.expose(parts) do
      data[field], exposed[field] = value, value
    end
  end
  origins[data] = { schema = parts.schema, inputs = parts.inputs or {}, exposed = exposed, unlisted = parts.unlisted,
    topics = parts.topics, shuffled = parts.shuffled }
  if type(parts.y) == "table" then
    answer_lists[parts.y] = true
  end
  return setmetatable(data, metatable)
end

---The parts of a data set that `from` or `check` has returned, to change and wrap again.
---@param data pacile.Data
---@return pacile.DataParts
function dataset.parts(data)
  local origin = origins[data]
  return {
    x = data.x,
    y = data.y,
    schema = origin.schema,
    inputs = origin.inputs,
    shuffled = origin.shuffled,
    groups = data.groups,
    unlisted = origin.unlisted,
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
  return type(value) == "table" and (rawget(value, "x") ~= nil or inputs.are_in(value))
end

local function are_numbers(list)
  for _, item in next, list do
    if type(item) ~= "number" then
      return false
    end
  end
  return true
end

local function are_numeric_rows(list)
  for _, row in ipairs(list) do
    if not check.is_list(row) or rawlen(row) == 0 or rawlen(row) ~= rawlen(list[1]) or not are_numbers(row) then
      return false
    end
  end
  return true
end

---@param input_rows? integer of the inputs beside x, with which it may have no columns
local function checked_features(x, input_rows, what)
  x = x == nil and core.matrix.zeros(input_rows or 0, 0) or x
  if not check.matrix.accepts(x) then
    check.fail("%s: x must be %s, not %s", what, check.matrix.expects, check.show(x))
  elseif type(x) == "table" and next(x) == nil then
    check.fail("%s is empty: x has no rows", what)
  end
  x = core.matrix.from(x, what .. ": x")
  local rows, columns = x:shape()
  if rows == 0 or columns == 0 and not input_rows then
    check.fail("%s is empty: x has no %s", what, rows == 0 and "rows" or "columns")
  elseif rows ~= (input_rows or rows) then
    check.fail("%s: x has %d rows, but the other inputs have %d", what, rows, input_rows)
  end
  core.matrix.check_cells(x, what .. ": x", true)
  return x
end

---Answers as a data set holds them: a dense matrix, or a list of values that are not rows of numbers.
---@param y any
---@param rows integer
---@param what string
---@return pacile.Answers
function dataset.checked_answers(y, rows, what)
  if check.is_list(y) then
    local may_convert = rawlen(y) > 0 and not answer_lists[y]
    y = table.move(y, 1, rawlen(y), 1, {})
    if may_convert and are_numbers(y) then
      y = core.matrix.column(y, what .. ": y")
    elseif may_convert and are_numeric_rows(y) then
      y = core.matrix.from(y, what .. ": y")
    end
  elseif not core.matrix.is_matrix(y) then
    check.fail("%s: y must be a matrix or a list with an answer for each row, not %s", what, check.show(y))
  end
  local answers = type(y) == "table" and #y or y:shape()
  if answers ~= rows then
    check.fail("%s: x has %d rows but y has %d", what, rows, answers)
  elseif type(y) == "table" then
    return y
  elseif select(2, y:shape()) == 0 then
    check.fail("%s is empty: y has no columns", what)
  end
  core.matrix.check_cells(y, what .. ": y")
  return y:is_sparse() and y:to_dense() or y
end

local function checked_names(names, count, field, what)
  if names ~= nil and not layout.are_names(names, count) then
    check.fail("%s: %s must be a list of %sdifferent strings", what, field, count and count .. " " or "")
  end
  return names and table.move(names, 1, rawlen(names), 1, {})
end

local function check_classes(y, classes, what)
  if type(y) == "table" or select(2, y:shape()) ~= 1 then
    check.fail("%s: class_names needs y to be one column of class numbers", what)
  end
  for row, class in ipairs(y:column(1)) do
    if not classes[class] then
      check.fail("%s: y is %s in row %d, but class_names has classes 1 to %d", what, check.show(class), row, #classes)
    end
  end
end

---A list that the script set, as opposed to one that came from the schema.
local function own_list(value, field)
  local list = rawget(value, field)
  return list ~= (origins[value] or {})[field] and list or nil
end

local function describe_features(schema, value, columns, what)
  local names = checked_names(own_list(value, "feature_names"), columns, "feature_names", what)
  if names or not schema.width or layout.x_columns(schema) ~= columns then
    schema.width, schema.names, schema.categories, schema.base = columns, names, {}, nil
    schema.dates, schema.text_places = nil, nil
  end
end

local function describe_answers(schema, value, y, what)
  local outputs = core.matrix.is_matrix(y) and select(2, y:shape()) or y and 1 or schema.outputs or 0
  local quantities = checked_names(own_list(value, "quantity_names"), y and outputs, "quantity_names", what)
  local names = quantities or checked_names(own_list(value, "label_names"), y and outputs, "label_names", what)
  if outputs ~= schema.outputs then
    schema.labels, schema.classes, schema.parents, schema.tags = nil, nil, nil, nil
    schema.target, schema.label_side, schema.quantities = nil, nil, nil
  end
  if quantities then
    schema.quantities, schema.classes, schema.tags, schema.target = true, nil, nil, nil
  end
  schema.outputs, schema.labels = names and #names or outputs, names or schema.labels
  local classes = checked_names(own_list(value, "class_names"), nil, "class_names", what)
  if classes and y then
    check_classes(y, classes, what)
    schema.classes, schema.tags, schema.sorted_classes, schema.quantities = classes, nil, nil, nil
  end
  local parents = own_list(value, "parents")
  if parents and not layout.are_parents(parents, schema.outputs) then
    check.fail("%s: parents must give each of the %d labels a parent's number, or 0", what, schema.outputs)
  end
  schema.parents = parents and table.move(parents, 1, schema.outputs, 1, {}) or schema.parents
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
  local x, y = checked_features(rawget(value, "x"), input_rows, what), implied_answers or rawget(value, "y")
  local rows, columns = x:shape()
  if y ~= nil then
    y = dataset.checked_answers(y, rows, what)
  end
  describe_features(schema, value, columns, what)
  describe_answers(schema, value, y, what)
  local warnings, names = rawget(value, "warnings"), rawget(value, "groups")
  names = names ~= nil and check.value(what .. ": groups", names, groups.rule) or nil
  if names and #names ~= rows then
    check.fail("%s: groups has %d entries for %d rows", what, #names, rows)
  end
  return dataset.wrap {
    x = x,
    y = y,
    schema = schema,
    inputs = others,
    shuffled = origin.shuffled,
    groups = names,
    unlisted = origin.unlisted,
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
  local parts = dataset.parts(data)
  parts.y, parts.unlisted = nil, nil
  return dataset.wrap(parts)
end

---@param data pacile.Data
---@return pacile.Unlisted?
function dataset.unlisted(data)
  return origins[data].unlisted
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
  local x = dataset.is(self) and rawget(self, "x")
  return ((core.matrix.is_matrix(x) and x or checked_self(self).x):shape())
end

---@param by_row? table
---@param rows integer[]
---@return table?
local function pick(by_row, rows)
  local picked = by_row and {}
  for index = 1, by_row and rawlen(rows) or 0 do
    picked[index] = by_row[rawget(rows, index)]
  end
  return picked
end

---A new data set of these rows, in this order.
---@param rows integer[]
---@return pacile.Data
function Data:select(rows)
  local parts = dataset.parts(checked_self(self))
  parts.x = parts.x:select_rows(rows)
  parts.y = type(parts.y) == "table" and pick(parts.y, rows) or parts.y and parts.y:select_rows(rows)
  parts.groups, parts.unlisted = pick(parts.groups, rows), pick(parts.unlisted, rows)
  parts.shuffled, parts.inputs = nil, inputs.map(parts.inputs, function(column)
    return pick(column, rows) --[[@as any[] ]]
  end)
  return dataset.wrap(parts)
end

function metatable.__tostring(value)
  local data = checked_self(value)
  local schema, rows, columns = dataset.schema(data), data.x:shape()
  local answers = data.y == nil and "no labels"
    or schema.classes and #schema.classes .. " classes"
    or schema.outputs .. (schema.quantities and " quantities" or " labels")
  for _, kind in ipairs(inputs.kinds_in(schema)) do
    answers = kind.fields[1] .. ", " .. answers
  end
  return ("data set: %d rows, %d features, %s"):format(rows, columns, answers)
end

return dataset
