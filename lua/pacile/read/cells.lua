-- What the cells of each kind of column mean. The scanner asks here about every text that it can't read itself.
local check = require "pacile.support.check"
local core = require "pacile.core"
local markers = require "pacile.read.markers"
local numbers = require "pacile.read.numbers"
local spelling = require "pacile.data.spelling"

local cells = {}

local MISSING = core.matrix.missing
-- Numbers that identify rows are watched for repeats this far, which bounds the memory.
local WATCHED_LINES = 20000

---@class pacile.Column
---@field index integer
---@field name string
---@field unnamed? boolean its cell in the header is empty
---@field type? "numeric"|"string"|"date"|"nominal" as an ARFF header declares it
---@field declared? string[] the values of a nominal column
---@field kind? pacile.CellKind
---@field is_answer? boolean
---@field entries? any[] for a column of codes, what code c stands for, at c + 1; code 0 is an omitted cell
---@field codes? table<string, integer>
---@field lines? integer[] where each entry was first seen
---@field values? number[] the number that each declared value stands for
---@field repeats? boolean some text is in two rows
---@field first_number? table a cell that showed the column to hold numbers
---@field numbers? table<string, integer> in a column of identifiers, the line where each was first seen
---@field missing_line? integer
---@field unlisted? table<integer, string[]> by code, the tags that y has no place for
---@field has_sets? boolean some row has no tag, or several
---@field tags? table<string, integer> each tag, and the line where it was first seen

---@class pacile.CellKind
---@field mode pacile.ScanMode
---@field read fun(reading: pacile.Reading, column: pacile.Column, text: string, line: integer): number, boolean?
---@field coded? boolean

---@param reading pacile.Reading
---@param column pacile.Column
---@param kind pacile.CellKind
function cells.assign(reading, column, kind)
  column.kind = kind
  -- A number that marks a missing cell must be seen as text.
  reading.scanner:set_mode(column.index, kind.mode == "number" and reading.numeric_markers and "text" or kind.mode)
  if kind.coded and not column.entries then
    cells.forget(reading, column)
  end
end

---Empties a column's table of codes.
---@param reading pacile.Reading
---@param column pacile.Column
function cells.forget(reading, column)
  column.entries, column.codes, column.lines, column.numbers, reading.known[column.index] = { false }, {}, {}, {}, nil
end

---The code of a text, and whether another row has it too.
local function code_of(column, text, line, entry)
  local code = column.codes[text]
  if not code then
    code = #column.entries
    column.codes[text], column.entries[code + 1], column.lines[code + 1] = code, entry or text, line
  end
  -- A row that is cut by the end of a chunk is scanned twice.
  local repeated = column.lines[code + 1] ~= line
  column.repeats = column.repeats or repeated
  return code, repeated
end

local function refuse(reading, column, line, format, ...)
  reading.source:refuse({ line = line, column = column }, format, ...)
end

local function refuse_if_infinite(reading, column, text, line)
  if numbers.is_infinite(text) then
    refuse(reading, column, line, "%s is not a finite number; list it in missing to read it as a missing cell",
      check.show(text))
  end
end

---@param reading pacile.Reading
---@param column pacile.Column
---@param number { text: string, line: integer }
---@param word { text: string, line: integer }
function cells.refuse_mixture(reading, column, number, word)
  refuse(reading, column, math.max(number.line, word.line),
    "the column mixes numbers (%s in line %d) and text (%s in line %d); list that text in missing, "
      .. "or the column in categorical or ignore", check.show(number.text), number.line, check.show(word.text),
    word.line)
end

cells.skipped = { mode = "skip", read = function() return 0 end }

cells.number = { mode = "number" }
function cells.number.read(reading, column, text, line)
  local value = reading.numbers:read(text, column, line)
  if value then
    return value
  elseif not reading.settings.missing and markers.is_usual(text) and reading.settings.remembered.missing then
    return MISSING, true
  end
  refuse_if_infinite(reading, column, text, line)
  if reading.numbers.fixed and not column.type and numbers.is_number(text) then
    refuse(reading, column, line, '%s is not a number when decimal is "%s"', check.show(text), reading.numbers.mark)
  elseif column.first_number and not numbers.is_number(text) then
    cells.refuse_mixture(reading, column, column.first_number, { text = text, line = line })
  end
  return spelling.truth(text) or refuse(reading, column, line,
    "%s is not a number; list it in missing to read it as a missing cell", check.show(text)), true
end

cells.label = { mode = "number" }
function cells.label.read(reading, column, text, line)
  local truth = spelling.truth(text)
  return truth or reading.numbers:read(text, column, line) or refuse(reading, column, line,
    "a label must be a number, yes, no, true or false, not %s; for a column of classes use target, "
      .. "and for lists of labels use tags", check.show(text)), truth ~= nil
end

---Categories that are known to be categories, so that numbers among them are names too.
cells.category = { mode = "text", coded = true }
function cells.category.read(reading, column, text, line)
  return code_of(column, spelling.category(reading.numbers:spelling(text)), line)
end

cells.class = { mode = "text", coded = true }
function cells.class.read(reading, column, text, line)
  return code_of(column, reading.numbers:spelling(text), line)
end

---A column whose first cell was text.
cells.text = { mode = "text", coded = true }
function cells.text.read(reading, column, text, line)
  if numbers.is_number(text) then
    refuse_if_infinite(reading, column, column.entries[2], column.lines[2])
    local word = { text = column.entries[2], line = column.lines[2] }
    cells.refuse_mixture(reading, column, { text = text, line = line }, word)
  end
  return code_of(column, spelling.category(text), line)
end

---A column that has shown only missing cells so far.
cells.undecided = { mode = "text" }
function cells.undecided.read(reading, column, text, line)
  column.first_number = numbers.is_number(text) and { text = text, line = line } or nil
  cells.assign(reading, column, column.first_number and cells.number or cells.text)
  return column.kind.read(reading, column, text, line)
end

---A column with an identifier's name. Its numbers are never used, but its texts may turn out to be categories.
cells.identifier = { mode = "text", coded = true }
function cells.identifier.read(reading, column, text, line)
  if not numbers.is_number(text) then
    return code_of(column, spelling.category(text), line)
  end
  column.first_number = column.first_number or { text = text, line = line }
  if line < WATCHED_LINES and (column.numbers[text] or line) ~= line and not reading.group_column then
    reading.source:warn_about("claim", { column = column, line = line }, "%s is in line %d too; if rows that share "
      .. "this identifier depend on each other, name the column in groups", check.show(text), column.numbers[text])
  end
  column.numbers[text] = column.numbers[text] or line < WATCHED_LINES and line or nil
  return 0
end

local function read_declared(reading, column, text, line)
  column.find = column.find or spelling.finder(column.declared)
  local place = column.find(text) or refuse(reading, column, line, "%s is not among the declared values%s",
    check.show(text), #column.declared <= 20 and ": " .. table.concat(column.declared, ", "):sub(1, 200) or "")
  return place - 1, true
end

---A nominal column of ARFF. Its codes follow the header, so that an omitted cell is the first value.
cells.declared = { mode = "text", read = read_declared }

---The same for {0,1}, where each code is its own value.
cells.binary = { mode = "binary", read = read_declared }

---Lists of labels. Each different list gets a code.
cells.tags = { mode = "text", coded = true }
function cells.tags.read(reading, column, text, line)
  local list, seen = {}, {}
  for _, tag in ipairs(reading.header.split_tags(text, column, line)) do
    if not seen[tag] then
      list[#list + 1], seen[tag], column.tags[tag] = tag, true, column.tags[tag] or line
    end
  end
  return code_of(column, text, line, list), true
end

---The value of a cell, and whether every cell with the same text has it.
---@param reading pacile.Reading
---@param column pacile.Column
---@param text string
---@param line integer
---@param literal boolean
---@return number, boolean?
function cells.read(reading, column, text, line, literal)
  if literal or not reading.header.is_missing(text, column, line) then
    return column.kind.read(reading, column, text, line)
  elseif column.is_answer and not reading.like then
    cells.refuse_missing_label(reading, column, line)
  end
  column.missing_line = column.missing_line or line
  return MISSING, true
end

---@param reading pacile.Reading
---@param column pacile.Column
---@param line integer
function cells.refuse_missing_label(reading, column, line)
  refuse(reading, column, line, "the label is missing; fill it in or remove the row")
end

---Whether a column's cells have become codes that stand for its `entries` or `declared` values.
---@param column pacile.Column
---@return any[]? entries
function cells.entries(column)
  return column.kind.coded and column.entries or column.kind.read == read_declared and column.declared or nil
end

---Each row's code in a column.
---@param column pacile.Column
---@param parts pacile.Matrix[]
---@return number[]
function cells.codes(column, parts)
  local codes = {}
  for _, part in ipairs(parts) do
    table.move(part:column(column.index), 1, part:shape(), #codes + 1, codes)
  end
  return codes
end

---Makes a nominal column one of numbers. False unless every declared value is a number or a truth value.
---@param reading pacile.Reading
---@param column pacile.Column
---@return boolean
function cells.assign_declared_numbers(reading, column)
  local declared, values = column.declared or {}, {}
  if #declared == 2 and declared[1] == "0" and declared[2] == "1" then
    cells.assign(reading, column, cells.binary)
    return true
  end
  for code, text in ipairs(declared) do
    values[code] = core.read.number(text, ".") or spelling.truth(text)
    if not values[code] then
      return false
    end
  end
  column.values = values
  cells.assign(reading, column, cells.declared)
  return true
end

return cells
