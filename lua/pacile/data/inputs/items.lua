-- Rows made of items, such as a query's documents. Each item has the usual numbers, categories and texts, which
-- `schema.items` describes as it would a table's rows.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local grid = require "pacile.runtime.items.grid"
local layout = require "pacile.data.layout"
local named_items = require "pacile.data.inputs.named_items"
local runtime_module = require "pacile.support.runtime_module"

local matrix = core.matrix

---The items of one row.
---@class pacile.ItemRow
---@field x pacile.Matrix a row for each item
---@field texts? string[][] a list for each column of text
---@field query? string|integer what joined them in their file
---@field left? integer[] for a matching, each pair's member of the first list
---@field right? integer[] and of the second

---@class pacile.Raw
---@field items? pacile.ItemRow[][]

---@class pacile.Schema
---@field items? pacile.Schema the columns of a row's items
---@field query? string|true the column that joined them, or the file's own way
---@field pair? string[]|true the items are pairs, whose members these two columns named

local items = { name = "items", fields = { "items" }, inner = "items", bytes = { stored = 16, learning = 80 } }

-- What data sets hold, with the columns that each was made for.
local schemas = setmetatable({}, { __mode = "k" })

---The items of some rows, one after another.
---@param column pacile.ItemRow[]
---@return pacile.Raw
function items.stack(column)
  local xs, texts = {}, {}
  for row, own in ipairs(column) do
    xs[row] = own.x
    for index, list in ipairs(own.texts or {}) do
      texts[index] = texts[index] or {}
      table.move(list, 1, #list, #texts[index] + 1, texts[index])
    end
  end
  return { x = #xs == 1 and xs[1] or matrix.stack(xs), texts = texts[1] and texts }
end

---The reverse.
---@param raw pacile.Raw
---@param counts integer[] of each row's items
---@param others table[] the rest of each row's fields
---@param columns pacile.Schema of the items
---@return pacile.ItemRow[]
function items.split(raw, counts, others, columns)
  local column, last = {}, 0
  for row, count in ipairs(counts) do
    local own = check.merge(others[row], { x = matrix.slice(raw.x, last + 1, last + count) })
    own.texts = raw.texts and {}
    for index, list in ipairs(raw.texts or {}) do
      own.texts[index] = table.move(list, last + 1, last + count, 1, {})
    end
    column[row], schemas[own], last = own, columns, last + count
  end
  return column
end

---@param own pacile.ItemRow
---@return integer
function items.length(own)
  return (own.x:shape())
end

function items.counted(schema)
  return schema.pair and "pairs" or "items"
end

---@param column pacile.ItemRow[]
---@return integer[]
function items.counts(column)
  local counts = {}
  for row, own in ipairs(column) do
    counts[row] = own.x:shape()
  end
  return counts
end

-- What is asked of a whole row, such as its subgroup, is the same in all its items.
function items.cells(_, column)
  local firsts = {}
  for row, own in ipairs(column) do
    firsts[row] = matrix.slice(own.x, 1, 1)
  end
  return matrix.stack(firsts)
end

function items.example(schema)
  return { x = matrix.zeros(1, layout.x_columns(schema.items)), left = { 1 }, right = { 1 } }, { 1 }
end

---@param list table<integer, number>[]
---@return table<integer, number>[]
local function nan_as_missing(list)
  local copies = {}
  for place, item in ipairs(list) do
    copies[place] = {}
    for column, cell in next, item do
      copies[place][column] = cell == cell and cell or matrix.missing
    end
  end
  return copies
end

---@param list pacile.Matrix|table[] lists of numbers, or tables of them by column
---@param width? integer
---@param what string
---@return pacile.Matrix
local function by_number(list, width, what)
  local is_sparse = false
  for _, item in ipairs(width and type(list) == "table" and list or {}) do
    is_sparse = is_sparse or type(item) == "table" and not (#item == width or check.is_list(item))
  end
  local x = is_sparse and matrix.sparse(list --[[@as table]], width --[[@as integer]]) or matrix.from(list, what)
  if select(2, x:shape()) ~= (width or select(2, x:shape())) then
    check.fail("%s has items of %d features, where %d are expected", what, select(2, x:shape()), width)
  end
  local norm = type(list) == "table" and width and x:norm()
  if norm ~= norm then
    x = matrix.sparse(nan_as_missing(list --[[@as table]]), width --[[@as integer]])
  end
  matrix.check_cells(x, what, true)
  return x
end

local function is_named(item)
  return type(item) == "string" or type(item) == "table" and type(next(item)) == "string"
end

---@param row any
---@return any[]
local function as_list(row)
  return matrix.is_matrix(row) and row:to_table() or row
end

function items.take(value, schema, what)
  local given, y = rawget(value, "items"), rawget(value, "y")
  if not check.is_list(given) or rawlen(given) == 0 then
    check.fail("%s: items must be a list of one or more rows, each a list of items", what)
  elseif matrix.is_matrix(rawget(value, "x")) and select(2, value.x:shape()) > 0 or type(rawget(value, "x")) == "table"
    or rawget(value, "texts") or rawget(value, "tokens") then
    check.fail("%s: items do not go with x, texts or tokens; give each item all its features", what)
  elseif y ~= nil and not check.is_list(y) then
    check.fail("%s: y must be a list with an answer for each row of items, not %s", what, check.show(y))
  end
  local known = schemas[given[1]]
  if known then
    for row, own in ipairs(given) do
      if schemas[own] ~= known then
        check.fail("%s: items[%d] is not from the data set of the first; use pacile.data.concat", what, row)
      end
    end
    schema.items, schema.pair = known, given[1].left and (schema.pair or true)
    return { table.move(given, 1, #given, 1, {}) }, y
  end
  local all, counts, others, has_pairs = {}, {}, {}, type(given[1]) == "table" and grid.is(given[1])
  for row, own in ipairs(given) do
    local list, left, right = grid.items(as_list(own), has_pairs, ("%s: items[%d]"):format(what, row), check.fail)
    table.move(list, 1, #list, #all + 1, all)
    counts[row], others[row] = #list, { left = left, right = right }
  end
  local raw, columns
  if is_named(all[1]) then
    raw, columns = named_items(all, what)
  else
    raw = { x = by_number(all, nil, what .. ": items") }
    columns = { width = select(2, raw.x:shape()), categories = {}, outputs = 0 }
  end
  if columns.width == 0 and not columns.texts then
    check.fail("%s: the items have no features", what)
  end
  schema.items, schema.pair, schema.query = columns, has_pairs or nil, nil
  return { items.split(raw, counts, others, columns) }, y
end

function items.expose(parts)
  return { items = parts.inputs.items[1] }
end

function items.align(columns, wanted, present, align_raw)
  if not columns or (wanted.pair == nil) ~= (present.pair == nil) then
    check.fail("the data's rows must be made of %s; read the file with the option like",
      wanted.pair and "pairs" or "items")
  elseif wanted.items == present.items then
    return columns
  end
  local raw, warnings = align_raw(wanted.items, items.stack(columns[1]), present.items)
  return { items.split(raw, items.counts(columns[1]), columns[1], wanted.items) }, warnings
end

function items.of_row(schema, row, read_named)
  local columns, warning = schema.items, nil
  if schemas[row] == columns then
    return { { row } }
  elseif matrix.is_matrix(row) and not (schema.pair or columns.texts) then
    grid.check_count(row:shape(), grid.MOST_ITEMS, "the row", check.fail)
    return { { { x = layout.mark_missing(columns, by_number(row, layout.x_columns(columns), "the row")) } } }
  end
  local list, left, right = grid.items(as_list(row), schema.pair ~= nil, "the row", check.fail)
  local own, cells = { left = left, right = right, texts = columns.texts and {} }, {}
  if not (columns.texts or is_named(list[1])) then
    own.x = layout.mark_missing(columns, by_number(list, layout.x_columns(columns), "the row"))
    return { { own } }
  end
  for place, item in ipairs(list) do
    local x, texts, new = read_named(columns, item)
    cells[place], warning = x:to_dense(), warning or new
    for index, text in ipairs(texts or {}) do
      own.texts[index] = own.texts[index] or {}
      own.texts[index][place] = text
    end
  end
  own.x = matrix.stack(cells)
  return { { own } }, warning
end

---The same for the same items in any order.
---@param own pacile.ItemRow
---@return string
function items.text_of(own)
  local digests = core.digest.of_rows(own.x)
  for _, texts in ipairs(own.texts or {}) do
    digests = core.digest.of_texts(texts, digests)
  end
  return digests:select_rows(matrix.order(digests)):pack()
end

---@param own pacile.ItemRow
---@return integer
function items.size_of(own)
  local rows, columns = own.x:shape()
  local size = 4 * rows + (own.x:is_sparse() and own.x:count_nonzero() or rows * columns)
  for _, texts in ipairs(own.texts or {}) do
    size = size + #table.concat(texts)
  end
  return size
end

---@param columns pacile.Schema of items that have another model's score
---@return integer the column of x that holds it
function items.score_column(columns)
  return layout.positions(layout.feature_names(columns))[(columns.given.score or {})[1]]
    or check.fail("the items lack the column of their scores")
end

---The answers of a file's records, from the grades that they stand for.
---@param columns pacile.Schema
---@param grades number[]
---@return pacile.Matrix
local function as_read(columns, grades)
  local classes = layout.positions(columns.classes and items.grades_of(columns) or {})
  for place, grade in ipairs(columns.classes and grades or {}) do
    grades[place] = classes[grade]
  end
  return matrix.column(grades, "y")
end

local WORDS = { no = 0, yes = 1, ["false"] = 0, ["true"] = 1 }

---The grade of each class: its number, 0 or 1 for no and yes, or its place from 0 in an order that was given.
---@param columns pacile.Schema
---@return number[]?
function items.grades_of(columns)
  local grades = {}
  for class, name in ipairs(columns.classes) do
    grades[class] = core.read.number(name, ".") or WORDS[name:lower()]
    if not grades[class] then
      return not columns.sorted_classes and batch.range(0, #columns.classes - 1) or nil
    end
  end
  return grades
end

-- Each item of a file becomes a row again, in the group of its query.
function items.flatten(parts)
  local column, columns, groups, grades = parts.inputs.items[1], parts.schema.items, {}, {}
  if not parts.schema.query or parts.schema.pair then
    return parts
  end
  local time = parts.time and {}
  for row, count in ipairs(items.counts(column)) do
    for place = 1, count do
      groups[#groups + 1] = parts.groups and parts.groups[row] or column[row].query or row
      grades[#groups] = parts.y and parts.y[row][place]
      table.insert(time or {}, time and parts.time[row] or 0)
    end
  end
  local raw = items.stack(column)
  local own = not (parts.groups or time) and { groups = tostring(parts.schema.query), group_noun = "query" } or {}
  own.groups = parts.schema.query == true and own.groups and "qid" or own.groups
  return { x = raw.x, inputs = { texts = raw.texts }, y = parts.y and as_read(columns, grades), time = time,
    groups = not time and groups or nil, schema = check.merge(columns, own), warnings = parts.warnings,
    topics = parts.topics }
end

function items.export(schema, reader_of)
  return runtime_module.new("pacile.runtime.items.read",
    { read = reader_of(schema.items), has_pairs = schema.pair ~= nil })
end

function items.usage(schema, usage_of)
  local lines = usage_of(schema.items)
  lines[1] = lines[1]:gsub("^The row", "An item")
  return { schema.pair and "The row has a list for each member of the first list, with an item for each of its pairs."
    or "The row is a list of items.", table.unpack(lines) }
end

function items.is_valid(schema, validate)
  local columns = schema.items
  return type(columns) == "table" and not (columns.items or columns.sequences or schema.texts or schema.sequences)
    and validate(columns) == true and schema.width == 0 and schema.outputs <= 1
    and (schema.query == nil or schema.query == true or type(schema.query) == "string")
    and (schema.pair == nil or schema.pair == true or layout.are_names(schema.pair, 2))
end

return items
