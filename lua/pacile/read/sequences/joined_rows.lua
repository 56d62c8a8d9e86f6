-- A table with a token in each row. Consecutive rows with the same cell in one column are a sequence.
local check = require "pacile.support.check"
local columns = require "pacile.read.sequences.columns"
local core = require "pacile.core"
local csv_line = require "pacile.support.csv_line"
local dataset = require "pacile.data.dataset"
local passes = require "pacile.read.passes"
local spelling = require "pacile.data.spelling"
local table_columns = require "pacile.read.sequences.table_columns"

local joined_rows = {}

-- This many keys are watched for one that comes again, which bounds the memory.
local WATCHED_KEYS = 20000

---@class pacile.TableReader
---@field source pacile.Source
---@field columns pacile.TableColumns
---@field next_rows fun(): pacile.Data?
---@field rows? pacile.Data the batch at hand
---@field texts table<pacile.Column, string[]> its columns of text
---@field row integer the first of its rows that is in no sequence yet
---@field seen table<string, boolean>
---@field keys integer
---@field finished? boolean
---@field takes_tags boolean
---@field keeps_lines boolean
local Reader = {}
Reader.__index = Reader

---Whether there is another row. It may fetch a batch.
---@param self pacile.TableReader
local function has_row(self)
  if self.finished or self.rows and self.row <= self.rows:size() then
    return not self.finished
  end
  self.rows, self.row = self.next_rows(), 1
  for place, column in ipairs(self.rows and self.columns.captured or {}) do
    self.texts[column] = dataset.raw(self.rows).texts[place]
  end
  self.finished = not self.rows
  return not self.finished
end

---@param self pacile.TableReader
---@param column pacile.Column
local function name_in(self, column)
  return spelling.clean(self.texts[column][self.row])
end

---@param self pacile.TableReader
---@param column pacile.Column?
---@return pacile.Place
local function here(self, column)
  return { line = rawget(self.rows, "row_lines")[self.row], column = column }
end

---A spreadsheet writes an empty line as a row of separators.
---@param self pacile.TableReader
local function is_blank(self)
  for _, column in ipairs(self.columns.captured) do
    if name_in(self, column) ~= "" then
      return false
    end
  end
  local numbers = core.matrix.slice(self.rows.x, self.row, self.row)
  return core.matrix.check_cells(numbers, "x", true) == #self.columns.numbers
end

---@param self pacile.TableReader
---@param read pacile.ReadSequence
local function add_token(self, read, place)
  local found = self.columns
  for index, column in ipairs(found.texts) do
    (index == 1 and read.tokens or read.tokens.columns[index - 1])[place] = self.texts[column][self.row]
  end
  if read.tags then
    read.tags[place] = name_in(self, found.target)
    if read.tags[place] == "" then
      read.untagged, read.untagged_line = read.untagged + 1, read.untagged_line or here(self).line
    end
  end
  local group = found.group and name_in(self, found.group)
  if group and place == 1 and group == "" or place > 1 and group ~= "" and group ~= read.group then
    self.source:refuse(here(self, found.group), "the group %s", place == 1 and "is missing"
      or "changes within a sequence")
  end
  read.group = read.group or group
  if read.lines then
    if self.keys == 1 and place == 1 and found.named then
      read.lines[1] = { text = csv_line(rawget(self.rows, "copied_names")), is_header = true }
    end
    table.insert(read.lines, { text = csv_line(rawget(self.rows, "copied")[self.row]), token = place })
  end
end

---@param self pacile.TableReader
local function begin(self, key)
  if key == "" then
    self.source:refuse(here(self, self.columns.key), "a sequence starts here, but has no name")
  elseif self.seen[key] then
    self.source:warn_about("claim", here(self, self.columns.key), "%s comes again, and starts another sequence; "
      .. "if they are one, sort the rows", check.show(key))
  end
  self.keys = self.keys + 1
  self.seen[key] = self.keys <= WATCHED_KEYS or nil
  local tokens = { columns = self.columns.texts[2] and {} }
  for index = 2, #self.columns.texts do
    tokens.columns[index - 1] = {}
  end
  return { tokens = tokens, tags = self.takes_tags and {} or nil, untagged = 0, lines = self.keeps_lines and {} or nil }
end

---A row with an empty key carries on the sequence, as when only its first row names it. A blank row ends it.
---@return pacile.ReadSequence?
function Reader:next()
  while has_row(self) and is_blank(self) do
    self.row = self.row + 1
  end
  local key = has_row(self) and name_in(self, self.columns.key)
  if not key then
    return nil
  end
  local read, length, parts, ended = begin(self, key), 0, {}, false
  while not ended and has_row(self) do
    local first, size = self.row, self.rows:size()
    while not ended and self.row <= size do
      local own = name_in(self, self.columns.key)
      ended = own ~= key and (own ~= "" or is_blank(self))
      if not ended then
        length = length + 1
        add_token(self, read, length)
        self.row = self.row + 1
      end
    end
    if self.columns.numbers[1] and self.row > first then
      parts[#parts + 1] = core.matrix.slice(self.rows.x, first, self.row - 1)
    end
  end
  local numbers = parts[2] and core.matrix.stack(parts) or parts[1]
  numbers = numbers and self.columns.number_order and numbers:select_columns(self.columns.number_order) or numbers
  read.tokens.numbers = numbers and (numbers:is_sparse() and numbers:to_dense() or numbers)
  return read
end

function Reader.rewrite(_, text, added)
  return text .. "," .. csv_line(added)
end

---@param source pacile.Source
---@param settings table<string, any>
---@return pacile.SequenceReader
function joined_rows.open(source, settings)
  local found = table_columns(source, settings)
  local plain = check.merge(settings, { like = found.schema, ignore = found.ignored, copy = settings.every_line,
    row_lines = true })
  for _, option in ipairs { "target", "groups", "time", "text", "categorical", "keep", "sequence", "every_line",
    "answers" } do
    plain[option] = nil
  end
  local next_rows = passes.open(source, plain)
  return setmetatable({
    source = source,
    columns = found,
    next_rows = function()
      return next_rows(settings.rows or math.maxinteger)
    end,
    texts = {},
    row = 1,
    seen = {},
    keys = 0,
    takes_tags = found.target ~= nil and settings.answers ~= false,
    keeps_lines = settings.every_line,
    target = found.target,
    group = found.group,
    described = { texts = columns.names(found.texts), numbers = columns.names(found.numbers), key = found.key.name },
  }, Reader) --[[@as pacile.SequenceReader]]
end

return joined_rows
