-- How label columns, quantities, a column of tags or a column of classes become y.
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local coded_columns = require "pacile.read.coded_columns"
local column_moves = require "pacile.data.column_moves"
local core = require "pacile.core"
local layout = require "pacile.data.layout"
local limits = require "pacile.read.limits"
local quantities = require "pacile.read.quantities"
local roles = require "pacile.read.roles"
local spelling = require "pacile.data.spelling"

---@class pacile.AnswerForm
---@field prepare fun(reading: pacile.Reading, column: pacile.Column)
---@field follows fun(like: pacile.Schema): any whether these answers can become those of `like`
---@field is_open fun(reading: pacile.Reading): boolean whether rows yet to come could change the columns of y
---@field describe fun(reading: pacile.Reading, answers: pacile.AnswerColumns): table the answers' part of a schema
---@field moves fun(reading: pacile.Reading, answers: pacile.AnswerColumns, schema: pacile.Schema): pacile.Move[]

local labels, tags, target = {}, {}, {}

function labels.prepare(reading, column)
  if not column.declared then
    cells.assign(reading, column, cells.label)
  elseif not cells.assign_declared_numbers(reading, column) then
    reading.source:refuse({ column = column },
      "a label's values must be numbers, yes, no, true or false; for a column of classes use target")
  end
end

function labels.follows(like)
  return not like.classes
end

function labels.is_open()
  return false
end

function labels.describe(reading, answers)
  local names = {}
  for index, column in ipairs(answers.columns) do
    names[index] = column.name
  end
  return { outputs = #names, labels = reading.header.named and names or nil, parents = answers.parents }
end

function labels.moves(reading, answers, schema)
  if #answers.columns ~= schema.outputs and not (schema.labels and reading.header.named) then
    reading.source:refuse(nil, "there are %d label columns, where %d are expected", #answers.columns, schema.outputs)
  end
  local find, list, used = roles.finder(answers.columns), {}, {}
  for index = 1, schema.outputs do
    local name = reading.header.named and schema.labels and schema.labels[index]
    local column = not name and answers.columns[index] or find(name)
    if not column or used[column] then
      reading.source:refuse(nil, "the label %s is not among the label columns", check.show(name))
    end
    used[column or false] = true
    coded_columns.add_numbers(list, reading, column --[[@as pacile.Column]], index)
  end
  for _, column in ipairs(roles.without(answers.columns, used)) do
    reading.source:warn({ column = column }, "left out, because it is not among the expected labels")
  end
  return column_moves.sorted(list)
end

local quantity = { is_open = labels.is_open, moves = labels.moves }

function quantity.prepare(reading, column)
  column.is_required = true
  cells.assign(reading, column, cells.quantity)
  if column.declared and not cells.assign_declared_numbers(reading, column) then
    reading.source:refuse({ column = column }, "a quantity's values must be numbers; for classes use target")
  end
end

function quantity.follows(like)
  return not (like.classes or like.tags)
end

function quantity.describe(reading, answers)
  quantities.warn(reading, answers.columns[1])
  return check.merge(labels.describe(reading, answers), { quantities = true })
end

---The first rows hold codes if the column began as one of classes.
function quantity.assemble(parts, moves, columns, is_sparse)
  local coded, y = parts.coded, core.read.assemble(parts, moves, columns, is_sparse)
  if not coded then
    return y
  end
  local early = core.read.assemble({ core.matrix.slice(y, 1, coded.rows) },
    { { from = 1, to = 1, count = 1, values = coded.values } }, 1, false)
  return coded.rows < parts.rows and core.matrix.stack { early, core.matrix.slice(y, coded.rows + 1, parts.rows) }
    or early
end

function tags.prepare(reading, column)
  column.tags = {}
  cells.assign(reading, column, cells.tags)
  if column.declared then -- a sparse row that omits the cell has the first value
    column.entries[1] = column.entries[cells.tags.read(reading, column, column.declared[1], reading.source.line) + 1]
  end
end

function tags.follows(like)
  return not like.classes
end

function tags.is_open(reading)
  return not (reading.header.label_count and reading.answers.columns[1].has_sets)
end

function tags.describe(reading, answers)
  local column = answers.columns[1]
  local names = layout.sort_answers(check.sorted_keys(column.tags))
  coded_columns.warn_of_lookalikes(reading, column, names)
  names = reading.header.all_tags and reading.header.all_tags(reading, names) or names
  if #names > limits.labels then
    reading.source:refuse({ column = column }, "there are more than %d different labels", limits.labels)
  end
  return { outputs = #names, labels = #names > 0 and names or nil, tags = #names > 0 and column.name or nil }
end

---Numbered labels meet label columns by position, from 0.
local function tag_finder(reading, schema)
  if schema.labels and (schema.tags or not reading.header.all_tags) then
    return spelling.finder(schema.labels, true)
  end
  return function(tag)
    local index = tag:find("^[0-9]+$") and math.tointeger(tonumber(tag))
    return index and index < schema.outputs and index + 1 or nil
  end
end

function tags.moves(reading, answers, schema)
  local column, codes = answers.columns[1], {}
  column.unseen = {}
  column.find_tag = column.find_tag or tag_finder(reading, schema)
  for code, list in ipairs(column.entries) do
    codes[code] = {}
    for _, tag in ipairs(list or {}) do
      local place = column.find_tag(tag)
      codes[code][#codes[code] + 1] = place
      if not place then
        column.unseen[code - 1] = column.unseen[code - 1] or {}
        table.insert(column.unseen[code - 1], tag)
        reading.source:warn({ column = column, line = column.lines[code] },
          "%s is not among the expected labels; such labels are left out of y", check.show(tag))
      end
    end
  end
  return { { from = column.index, to = 1, count = schema.outputs, codes = codes } }
end

---@return pacile.Unseen?
function tags.unseen(answers, parts)
  local column, by_row = answers.columns[1], {}
  for row, code in ipairs(next(column.unseen) and cells.codes(column, parts) or {}) do
    by_row[row] = column.unseen[code]
  end
  return next(by_row) and by_row
end

function target.prepare(reading, column)
  column.is_required = true
  cells.assign(reading, column, column.declared and cells.declared or cells.class)
  quantities.watch(reading, column)
end

function target.follows(like)
  return like.classes
end

function target.is_open(reading)
  return not reading.answers.columns[1].declared
end

function target.describe(reading, answers)
  local column, order = answers.columns[1], reading.settings.order
  local classes, is_sorted = order or coded_columns.distinct(coded_columns.names(reading, column)),
    not (order or column.declared)
  quantities.warn(reading, column)
  if is_sorted then
    coded_columns.warn_of_lookalikes(reading, column, layout.sort_answers(classes))
  end
  local name = reading.header.named and column.name or nil
  return { outputs = 1, labels = name and { name }, target = name, classes = classes,
    sorted_classes = is_sorted or nil }
end

---Classes that `like` lacks come after its own, so that they can count as errors.
function target.extend(reading, answers, schema, parts)
  local column, find, new = answers.columns[1], spelling.finder(schema.classes), {}
  local entries = coded_columns.names(reading, column, schema.classes)
  local has_new = false
  for _, entry in ipairs(entries) do
    has_new = has_new or entry and not find(entry)
  end
  for _, code in ipairs(has_new and cells.codes(column, parts) or {}) do
    local entry = code == code and entries[code + 1]
    if entry and not find(entry) and not new[entry] then
      new[entry] = true
      reading.source:warn({ column = column, line = column.lines and column.lines[code + 1] },
        "%s is not among the %d expected classes; such classes are numbered after them", check.show(entry),
        #schema.classes)
    end
  end
  local names, classes = layout.sort_answers(check.sorted_keys(new)), layout.class_names(schema) or {}
  return names[1] and check.merge(schema, { classes = table.move(names, 1, #names, #classes + 1, classes) }) or schema
end

function target.moves(reading, answers, schema)
  local column, values = answers.columns[1], {}
  column.class_of_code = coded_columns.names(reading, column, schema.classes)
  column.find_class = spelling.finder(schema.classes)
  for code, entry in ipairs(column.class_of_code) do
    values[code] = entry and column.find_class(entry) or 0
  end
  return { { from = column.index, to = 1, count = 1, values = values } }
end

---Refuses a class that has no number. Declared classes that no row has do no harm.
function target.check(reading, answers, _, parts, y)
  local column = answers.columns[1]
  for _, code in ipairs(y:count_nonzero() < y:shape() and cells.codes(column, parts) or {}) do
    local entry = code == code and column.class_of_code[code + 1]
    if code == code and not (entry and column.find_class(entry)) then
      reading.source:refuse({ column = column, line = column.lines and column.lines[code + 1] },
        entry and "the class %s is not in order, which must list every class" or "a sparse row omits its class",
        check.show(entry))
    end
  end
end

---Where a format has only lists of labels, one label in every row makes classes, unless the user asked for tags.
---@param reading pacile.Reading
function tags.settle(reading, column)
  if column.has_sets == false and not reading.settings.tags then
    for code, list in ipairs(column.entries) do
      column.entries[code] = list and list[1]
    end
    -- A survey keeps only the names.
    local names = check.sorted_keys(column.tags)
    table.move(names, 1, #names, #column.entries + 1, column.entries)
    reading.answers.form, column.categorical = "target", true
    cells.assign(reading, column, cells.class)
  end
end

---@type table<string, pacile.AnswerForm|table>
return { labels = labels, quantity = quantity, tags = tags, target = target }
