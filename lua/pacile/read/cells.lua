-- What the cells of each kind of column mean. The scanner asks here about every text that it can't read itself.
local check = require "pacile.support.check"
local core = require "pacile.core"
local dates = require "pacile.data.dates"
local markers = require "pacile.read.markers"
local numbers = require "pacile.read.numbers"
local spelling = require "pacile.data.spelling"
local tag_lists = require "pacile.read.tag_lists"

local cells = {}

local MISSING = core.matrix.missing
-- So many texts without a repeat show an identifier. Of one with more values, only these are watched for repeats.
local WATCHED_VALUES = 10000

---@class pacile.Column
---@field index integer
---@field name string
---@field unnamed? boolean its cell in the header is empty
---@field type? "numeric"|"string"|"date"|"nominal"|"text" as the format declares it
---@field declared? string[] the values of a nominal column
---@field between_commas? string[] the same, if spaces do not separate them
---@field beyond_weka? boolean Weka can't read the declaration
---@field pattern? string how its dates are written
---@field read_date? fun(text: string): number?
---@field first_part? integer the parts of its dates that are features
---@field last_part? integer
---@field has_days? boolean its dates go down to the day
---@field role? "predicted"|"score"|"by" the option that names it
---@field is_list? boolean its cells are lists of JSON
---@field keys? (string|integer)[] that lead to it in a record of JSON
---@field is_of_sequence? boolean it has a value for each sequence, not for each token
---@field counts_tokens? boolean
---@field unspecified? string what marks a token that has no tag
---@field is_counted? boolean its groups have numbers and no names
---@field noun? string what its groups are, where the format gives them
---@field kept? boolean the user wants it as a feature, whatever it looks like
---@field unused? boolean it is scanned for the unit, and is no feature
---@field is_unique? boolean its first texts all differed, so the rest were passed over
---@field has_more? boolean values than have codes
---@field is_required? boolean a row that lacks it is left out
---@field value_of? table<string, number> the quantities that were first read as classes
---@field kind? pacile.CellKind
---@field captured? boolean the scanner keeps its texts too
---@field categorical? boolean the user listed it so
---@field is_known? table<string, integer> the names that `like` or `order` gives
---@field tally? pacile.NumberTally while its classes could be a quantity
---@field first_fraction? string once they have turned out to be
---@field is_answer? boolean
---@field entries? any[] for a column of codes, what code c stands for, at c + 1; code 0 is an omitted cell
---@field codes? table<string, integer>
---@field lines? integer[] where each entry was first seen
---@field values? number[] the number that each declared value stands for
---@field repeats? boolean some text is in two rows
---@field first_number? table a cell that showed the column to hold numbers
---@field first_amount? table the first cell with a currency
---@field missing_line? integer
---@field unseen? table<integer, string[]> by code, the tags that y has no place for
---@field has_sets? boolean some row has no tag, or several
---@field tags? table<string, integer> each tag, and the line where it was first seen

---@class pacile.CellKind
---@field mode pacile.ScanMode
---@field read fun(reading: pacile.Reading, column: pacile.Column, text: string, line: integer): number, boolean?
---@field coded? boolean
---@field is_date? true
---@field padded? boolean it keeps the spaces in the quotes of ARFF

---@param reading pacile.Reading
---@param column pacile.Column
---@param kind pacile.CellKind
function cells.assign(reading, column, kind)
  column.kind = kind
  -- A number that marks a missing cell must be seen as text.
  local mode = kind.mode == "number" and reading.numeric_markers and "text" or kind.mode
  reading.scanner:set_mode(column.index, mode, column.captured, column.is_required)
  if kind.coded and not column.entries then
    cells.forget(reading, column)
  end
end

---Has the scanner keep each cell of a column as it is written, whatever else is made of it.
---@param reading pacile.Reading
---@param column pacile.Column
function cells.capture(reading, column)
  reading.captured[column], column.captured = true, true
  cells.assign(reading, column, column.kind or cells.skipped)
end

---What stands for the line on which each row starts, among the captured columns.
cells.LINE_NUMBERS = { index = 0 }

---@param reading pacile.Reading
function cells.capture_lines(reading)
  reading.captured[cells.LINE_NUMBERS] = true
  reading.scanner:capture_lines()
end

---Empties a column's table of codes.
---@param reading pacile.Reading
---@param column pacile.Column
function cells.forget(reading, column)
  column.entries, column.codes, column.lines, reading.known[column.index] = { false }, {}, {}, nil
end

---Has the rest of a column passed over.
---@param reading pacile.Reading
---@param column pacile.Column
function cells.skip(reading, column)
  column.entries, column.codes, column.lines, reading.captured[column], column.captured = nil, nil, nil, nil, nil
  cells.assign(reading, column, cells.skipped)
end

---The code of a text, and whether another row has it too.
local function code_of(reading, column, text, line, entry)
  local code = column.codes[text]
  -- A line that is cut by the end of a chunk is scanned twice. Records are not, and a line may hold many.
  local repeated = code ~= nil and (column.lines[code + 1] ~= line or reading.header.next_records ~= nil)
  if not code then
    code = #column.entries
    column.codes[text], column.entries[code + 1], column.lines[code + 1] = code, entry or text, line
  end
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
      .. "or the column in categorical, text or ignore", check.show(number.text), number.line, check.show(word.text),
    word.line)
end

cells.skipped = { mode = "skip", read = function() return 0 end }

---Free text is captured, and has no place in x.
cells.free_text = { mode = "skip", read = cells.skipped.read }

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

cells.quantity = { mode = "number" }
function cells.quantity.read(reading, column, text, line)
  if column.first_fraction and not reading.numbers:peek(text) then
    reading.misjudged = reading.misjudged or { column = column, line = line, text = text }
    return 0
  end
  refuse_if_infinite(reading, column, text, line)
  return reading.numbers:read(text, column, line) or refuse(reading, column, line,
    "a quantity must be a number, not %s; for a column of classes use target", check.show(text))
end

cells.time = { mode = "number" }
function cells.time.read(reading, column, text, line)
  return reading.numbers:read(text, column, line) or refuse(reading, column, line,
    "a time must be a number or a date, not %s; date_format gives the spelling of dates", check.show(text))
end

cells.date = { mode = "date", is_date = true }
function cells.date.read(reading, column, text, line)
  column.read_date = column.read_date or dates.reader(column.pattern)
  return column.read_date(text) or text == "NaT" and MISSING or refuse(reading, column, line,
    "%s is not a date such as 2024-01-31 or 2024-01-31T09:30:00+01:00%s; set date_format, such as %s, "
      .. "or list the text in missing, or the column in categorical", check.show(text),
    column.pattern and ", nor one like " .. check.show(column.pattern) or "", '"%d/%m/%Y"'), false
end

---Dates whose pattern may put the day where ISO 8601 has the month.
cells.patterned_date = { mode = "text", read = cells.date.read, is_date = true }

---Categories that are known to be categories, so that numbers among them are names too.
cells.category = { mode = "text", coded = true, padded = true }
function cells.category.read(reading, column, text, line)
  if #column.entries > WATCHED_VALUES and not (column.repeats or column.kept or reading.like) then
    column.is_unique = true
    cells.skip(reading, column)
    return 0
  end
  return code_of(reading, column, spelling.category(text), line)
end

cells.class = { mode = "text", coded = true, padded = true }
function cells.class.read(reading, column, text, line)
  return code_of(reading, column, text, line)
end

---A column whose first cell was text.
cells.text = { mode = "text", coded = true }
function cells.text.read(reading, column, text, line)
  if numbers.is_number(text) then
    refuse_if_infinite(reading, column, column.entries[2], column.lines[2])
    local word = { text = column.entries[2], line = column.lines[2] }
    cells.refuse_mixture(reading, column, { text = text, line = line }, word)
  end
  return cells.category.read(reading, column, text, line)
end

---A column that has shown only missing cells so far.
cells.undecided = { mode = "text" }
function cells.undecided.read(reading, column, text, line)
  column.first_number = numbers.is_number(text) and { text = text, line = line } or nil
  cells.assign(reading, column, column.first_number and cells.number or cells.text)
  return column.kind.read(reading, column, text, line)
end

---A column with the name of a key or an entity. It is captured too, as it may turn out to name groups.
cells.identifier = { mode = "text", coded = true }
function cells.identifier.read(reading, column, text, line)
  if #column.entries > WATCHED_VALUES and not column.codes[text] then
    column.has_more = true
    return 0
  end
  return code_of(reading, column, spelling.category(text), line)
end

local function read_declared(reading, column, text, line)
  column.find = column.find or spelling.finder(column.declared)
  local place = column.find(text) or refuse(reading, column, line, "%s is not among the declared values%s",
    check.show(text), #column.declared <= 20 and ": " .. table.concat(column.declared, ", "):sub(1, 200) or "")
  return place - 1, true
end

---A nominal column of ARFF. Its codes follow the header, so that an omitted cell is the first value.
cells.declared = { mode = "text", read = read_declared, padded = true }

---The same for {0,1}, where each code is its own value.
cells.binary = { mode = "binary", read = read_declared }

---A text without the apostrophe that keeps a spreadsheet from running it, as `predict` writes +ve.
---@param text string
---@return string
function cells.unguarded(text)
  return text:match("^'([=+@-].*[^'])$") or text:match("^'([=+@-])$") or text
end

---Lists of labels. Each different list gets a code.
cells.tags = { mode = "text", coded = true }
function cells.tags.read(reading, column, text, line)
  local list, seen = {}, {}
  local tags = (column.is_answer or column.role == "predicted")
    and reading.header.split_tags(cells.unguarded(text), column, line)
  for _, tag in ipairs(tags or tag_lists.items(text)) do
    if not seen[tag] then
      list[#list + 1], seen[tag], column.tags[tag] = tag, true, column.tags[tag] or line
    end
  end
  return code_of(reading, column, text, line, list), true
end

---NA may be North America. An empty cell, ARFF's mark and the user's own leave no doubt.
local function may_be_class(reading, marker)
  return marker ~= "" and reading.header.dialect ~= "arff" and not markers.listed(reading.settings)
end

---The value of a cell, and whether every cell with the same text has it.
---@param reading pacile.Reading
---@param column pacile.Column
---@param text string
---@param line integer
---@param literal boolean
---@return number, boolean?
function cells.read(reading, column, text, line, literal)
  local clean = spelling.clean(text)
  local padded = clean ~= text and column.kind.padded and reading.header.dialect == "arff" and spelling.tidy(text)
  if literal or not reading.header.is_missing(padded or clean, column, line) then
    return column.kind.read(reading, column, padded or clean, line)
  elseif column.is_required and column.kind == cells.class and may_be_class(reading, clean) then
    if not (column.categorical or reading.like and spelling.finder(reading.like.classes or {})(clean)) then
      refuse(reading, column, line, "%s may be a class, or mark a missing one; list the column in categorical to make "
        .. "it a class, or the text in missing to leave such rows out", check.show(clean))
    end
    return column.kind.read(reading, column, clean, line)
  elseif column.is_answer and not (reading.like or column.is_required) then
    cells.refuse_missing_label(reading, column, line, clean)
  end
  column.missing_line = column.missing_line or line
  return MISSING, true
end

---@param reading pacile.Reading
---@param column pacile.Column
---@param line integer
---@param text? string
function cells.refuse_missing_label(reading, column, line, text)
  refuse(reading, column, line, "the label is missing%s; fill it in or remove the row",
    (text or "") ~= "" and (", as %s is among the texts in missing"):format(check.show(text)) or "")
end

---Whether a column's cells have become codes that stand for its `entries` or `declared` values.
---@param column pacile.Column
---@return any[]? entries
function cells.entries(column)
  return column.kind.coded and column.entries or column.kind.read == read_declared and column.declared or nil
end

---Each row's code in a column.
---@param column pacile.Column
---@param parts pacile.ScannedRows
---@return number[]
function cells.codes(column, parts)
  return core.read.assemble(parts, { { from = column.index, to = 1, count = 1 } }, 1, false):column(1)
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
