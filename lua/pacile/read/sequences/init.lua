-- Joins records of tokens into sequences: between the marks that a format gives, or by a table's key.
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local core = require "pacile.core"
local csv_line = require "pacile.support.csv_line"
local dataset = require "pacile.data.dataset"
local fields = require "pacile.read.sequences.fields"
local layout = require "pacile.data.layout"
local range = require("pacile.math.batch").range
local spelling = require "pacile.data.spelling"
local tag_checks = require "pacile.read.sequences.tag_checks"
local units = require "pacile.read.units"

local sequences = {}

-- This many keys are watched for one that comes again, which bounds the memory.
local WATCHED_KEYS = 20000

---A record that is no token: the end of a sequence, a sequence with no tokens, the header, or any other line.
---@alias pacile.RecordMark "end"|"empty"|"header"|"note"

---A token's line with more cells, which have these names.
---@alias pacile.LineRewriter fun(line: string, added: string[], names: string[], target?: pacile.Column): string

---@class pacile.ReadSequence
---@field tokens pacile.Sequence
---@field length integer
---@field key? string
---@field tags string[]
---@field cells table<pacile.Column, string[]> of its words, relations, fields and other columns of text
---@field notes string[] its comments
---@field line integer of its first token
---@field numbers pacile.Matrix[]
---@field group? string|number
---@field time? number
---@field lines? { text: string, token: integer?, is_header: boolean? }[] as they were, to be written back

---What a batch has as its field `echo`, with the private option `every_line`.
---@class pacile.Echo
---@field lines table[] those of each row
---@field rewrite pacile.LineRewriter

---The records of one scan, by column.
---@class pacile.TokenRecords
---@field count integer
---@field texts table<pacile.Column, string[]>
---@field marks string[] empty for a token
---@field lines integer[]
---@field keys? string[]
---@field numbers? pacile.Matrix
---@field groups? pacile.Groups
---@field times? number[]

---@class pacile.Joiner
---@field reading pacile.Reading
---@field columns pacile.TokenColumns
---@field kept pacile.Column[] those whose cells a sequence keeps
---@field most integer the records to scan at a time
---@field records pacile.TokenRecords
---@field row integer the first of those that is in no sequence yet
---@field keys table<string, boolean>
---@field count integer of the sequences so far
---@field tags? pacile.TagChecks

local function cleaned(texts)
  local names, known = {}, {}
  for row, text in ipairs(texts) do
    known[text] = known[text] or spelling.clean(text)
    names[row] = known[text]
  end
  return names
end

---A spreadsheet writes an empty line as a row of separators.
---@param records pacile.TokenRecords
local function is_blank(records, columns, row)
  for _, column in ipairs { columns.target or columns.key, table.unpack(columns.texts) } do
    if spelling.clean(records.texts[column][row]) ~= "" then
      return false
    end
  end
  return not records.numbers
    or core.matrix.check_cells(core.matrix.slice(records.numbers, row, row), "x", true) == #columns.numbers
end

---@param self pacile.Joiner
---@param parts pacile.ScannedRows
---@return pacile.TokenRecords
local function records_of(self, parts)
  local reading, columns, texts, moves = self.reading, self.columns, parts.texts, {}
  local records = { count = parts.rows, texts = texts, lines = texts[cells.LINE_NUMBERS], marks = {} }
  if parts.rows == 0 then
    return records
  end
  reading.numbers:confirm()
  for place, column in ipairs(columns.numbers) do
    moves[place] = { from = column.index, to = place, count = 1 }
  end
  table.sort(moves, function(a, b) return a.from < b.from end)
  records.groups, records.times = units.assemble(reading, parts)
  records.numbers = moves[1] and core.read.assemble(parts, moves, #moves, false)
  records.keys, records.marks = columns.key and cleaned(texts[columns.key]), texts[reading.header.marks] or {}
  for row, key in ipairs(records.keys or {}) do
    records.marks[row] = key == "" and is_blank(records, columns, row) and "end" or ""
  end
  return records
end

---Whether there is another record. It may scan some.
---@param self pacile.Joiner
local function has_record(self)
  if self.row > self.records.count and not self.reading.finished then
    self.reading:forget()
    self.records, self.row = records_of(self, (self.reading:scan(self.most))), 1
  end
  return self.row <= self.records.count
end

---@param self pacile.Joiner
local function line_of(self, row)
  local header, texts, line = self.reading.header, self.records.texts, {}
  for index, column in ipairs(header.lines and {} or header.columns) do
    line[index] = row and texts[column][row] or column.name
  end
  return header.lines and texts[header.lines][row] or csv_line(line)
end

---@param self pacile.Joiner
---@param read pacile.ReadSequence
local function begin(self, read, row)
  local records, source = self.records, self.reading.source
  local key, place = records.keys and records.keys[row], { line = records.lines[row], column = self.columns.key }
  if key == "" then
    source:refuse(place, "a sequence starts here, but has no name")
  elseif key and self.keys[key] then
    source:warn_about("claim", place, "%s comes again, and starts another sequence; if they are one, sort the rows",
      check.show(key))
  elseif key and self.count < WATCHED_KEYS then
    self.keys[key] = true
  end
  read.key, read.group, read.time = key, records.groups and records.groups[row], records.times and records.times[row]
  read.line = place.line
  if key and read.lines and self.count == 0 and self.reading.header.named then
    read.lines[1] = { text = line_of(self), is_header = true }
  end
end

---@param self pacile.Joiner
---@param read pacile.ReadSequence
local function add_tokens(self, read, first, last)
  local records, columns, start = self.records, self.columns, read.length + 1
  for column, list in next, read.cells do
    table.move(records.texts[column], first, last, start, list)
  end
  read.numbers[#read.numbers + 1] = records.numbers and core.matrix.slice(records.numbers, first, last)
  for row = first, self.tags and last or 0 do
    read.tags[start + row - first] = self.tags:take(records.texts[columns.target][row], records.lines[row])
  end
  -- A group's name may stand only beside its first token.
  for row = first, records.groups and last or 0 do
    if records.groups[row] ~= read.group and type(records.groups[row]) == "string" then
      self.reading.source:refuse({ line = records.lines[row], column = self.reading.unit.groups },
        "the group changes within a sequence")
    end
  end
  for row = first, read.lines and last or 0 do
    table.insert(read.lines, { text = line_of(self, row), token = start + row - first })
  end
  read.length = start + last - first
end

---A record with an empty key carries on the sequence, as when only its first row names it.
---@param self pacile.Joiner
---@return pacile.ReadSequence? nil at the end; one that is to be answered may have no tokens
local function next_sequence(self)
  local header, is_answered = self.reading.header, self.reading.settings.every_line
  local columns, tokens = self.columns, { columns = self.columns.texts[2] and {} }
  local read = { tokens = tokens, tags = {}, cells = {}, notes = {}, numbers = {}, length = 0,
    lines = is_answered and (header.lines or columns.key) and {} or nil }
  for _, column in ipairs(self.kept) do
    read.cells[column] = column == columns.texts[1] and tokens or {}
  end
  for index = 2, #columns.texts do
    tokens.columns[index - 1] = read.cells[columns.texts[index]]
  end
  while has_record(self) do
    local marks, keys, first, last = self.records.marks, self.records.keys, self.row, self.row
    if marks[first] ~= "" then
      self.row = first + 1
      read.notes[#read.notes + 1] = marks[first] == "note" and (self.records.texts[header.lines] or {})[first] or nil
      if read.lines and header.lines then
        table.insert(read.lines, { text = line_of(self, first), is_header = marks[first] == "header" })
      end
      if marks[first] == "end" and read.length > 0 or marks[first] == "empty" and is_answered then
        return read
      end
    elseif read.length > 0 and keys and keys[first] ~= read.key and keys[first] ~= "" then
      return read
    else
      if read.length == 0 then
        begin(self, read, first)
      end
      while marks[last + 1] == "" and (not keys or keys[last + 1] == read.key or keys[last + 1] == "") do
        last = last + 1
      end
      add_tokens(self, read, first, last)
      self.row = last + 1
    end
  end
  return (read.length > 0 or read.lines and read.lines[1]) and read or nil
end

local function names_of(columns)
  local names = {}
  for index, column in ipairs(columns) do
    names[index] = column.name
  end
  return names
end

---@param reading pacile.Reading
---@return pacile.Schema
local function describe(reading)
  local like, header, columns = reading.like, reading.header, reading.tokens --[[@as pacile.TokenColumns]]
  local cell_options = check.merge(reading.settings.remembered, reading.settings.given_cell_options)
  local schema = like and (like.outputs > 0 or not columns.target) and check.merge(like) or {
    width = 0,
    categories = {},
    outputs = columns.target and 1 or 0,
    labels = columns.target and { columns.target.name },
    trees = columns.are_trees,
    cell_options = next(cell_options) and cell_options,
    given = columns.predicted
      and { predicted = names_of { table.unpack(columns.texts, #columns.texts - columns.predicted + 1) } },
    sequences = like and like.sequences or { texts = names_of(columns.texts), numbers = names_of(columns.numbers),
      key = columns.key and columns.key.name, file = header.dialect == "conll" and names_of(header.columns) or nil,
      lists = header.dialect == "json" and not columns.key or nil },
  }
  local unit = units.describe(reading)
  -- The same position in another file of CoNLL need not hold groups.
  unit.groups = (header.named or columns.key or unit.group_noun) and unit.groups or nil
  for _, field in ipairs(layout.unit_fields) do
    schema[field] = unit[field]
  end
  return schema
end

---@param reading pacile.Reading
---@param parts pacile.ScannedRows its first records
---@param most integer the records to scan at a time
---@return fun(most: integer): pacile.Data? gives the next sequences, or nil after the last
function sequences.batches(reading, parts, most)
  local source, settings, columns = reading.source, reading.settings, reading.tokens --[[@as pacile.TokenColumns]]
  local self = { reading = reading, columns = columns, most = most, row = 1, keys = {}, count = 0,
    tags = columns.target and settings.answers ~= false and tag_checks(reading) or nil }
  self.records, self.kept = records_of(self, parts), check.merge(columns.texts)
  self.kept[#self.kept + 1] = columns.relations
  for _, field in ipairs(columns.fields) do
    self.kept[#self.kept + 1] = field.column
  end
  local schema, rewrite = describe(reading), reading.header.rewrite or function(line, added)
    return line .. "," .. csv_line(added)
  end
  return function(rows)
    local tokens, y, groups, times, lines = {}, {}, {}, {}, {}
    -- Whoever writes to a pipe may wait for an answer to each sequence.
    for row = 1, settings.every_line and source.live and 1 or rows do
      local read = next_sequence(self)
      if not read then
        break
      end
      read.tokens.numbers = read.numbers[2] and core.matrix.stack(read.numbers) or read.numbers[1]
      read.tokens.fields = fields.of(reading, columns.fields, read)
      tokens[row], y[row], lines[row] = read.tokens, read.tags, read.lines
      if columns.answer and self.tags and self.tags.has_any then
        y[row] = columns.answer(read)
      end
      groups[row], times[row], self.count = read.group, read.time, self.count + 1
    end
    if self.count == 0 then
      source:refuse(nil, "there are no tokens")
    elseif self.tags and reading.finished and self.row > self.records.count then
      self.tags:finish(self.count)
    end
    local data = tokens[1] and dataset.wrap {
      x = core.matrix.zeros(#tokens, 0),
      y = self.tags and self.tags.has_any and y or nil,
      schema = fields.described(reading, columns.fields, schema),
      inputs = { sequences = { tokens } },
      groups = groups[1] and groups,
      time = reading.unit.time == true and range(self.count - #tokens + 1, self.count) or times[1] and times,
      warnings = source.warnings,
      topics = source.topics,
    }
    return data and rawset(data, "echo", lines[1] and { lines = lines, rewrite = function(line, added, names)
      return rewrite(line, added, names, columns.target)
    end })
  end
end

return sequences
