-- The passes over a file that it takes to give data sets: one, unless the file shows something too late.
local assemble = require "pacile.read.assembly"
local check = require "pacile.support.check"
local dataset = require "pacile.data.dataset"
local limits = require "pacile.read.limits"
local open_reading = require "pacile.read.reading"
local queries = require "pacile.read.queries"
local sequences = require "pacile.read.sequences"

local passes = {}

---Opens a reading and scans its first rows, again if the file showed something too late: its decimal mark, a field,
---the kind of its answers, or that it has none.
local function start(input, settings, most)
  input.encoding, input.remembered_encoding = settings.encoding, settings.remembered.encoding
  local reading = open_reading(input, settings)
  local parts, rows = reading:scan(most)
  local correction = input.size and (reading:correction()
    or reading.numbers:misread() and { decimal = reading.numbers:for_second_pass() }
    or rows == 0 and reading.unanswered > 0 and not settings.from and { unanswered = true })
  if correction then
    input:rewind()
    return start(input, check.merge(settings, correction), most)
  end
  reading:confirm()
  return reading, parts, rows
end

---What one pass over a whole file shows.
---@class pacile.Survey
---@field schema pacile.Schema
---@field rows integer
---@field options table<string, any> with `like`, they read the file in the same way again
---@field may_lack_columns? boolean one that it lacks is missing in every row
---@field marks table[] a `pacile.Mark` after each batch where there can be one, with the rows before it as `row`

---Scans the rest of the file for its categories, labels and width.
---@param reading pacile.Reading
---@return pacile.Survey
local function survey(reading, most)
  local input, marks = reading.source, {}
  if not input.size then
    input:refuse(nil, "later rows could add columns, and a pipe can't be read twice; give the columns with like")
  end
  while not (reading.finished or reading:correction()) do
    local mark = input:mark()
    marks[#marks + 1] = mark and check.merge(mark, { row = reading.rows, has_stray_quotes = reading.has_stray_quotes })
    -- Unless the columns are settled, the names that the codes stand for are still needed.
    reading:forget(reading:is_open() or not reading.like)
    reading:scan(most)
  end
  input:rewind()
  if reading:correction() then
    return survey(start(input, check.merge(reading.settings, reading:correction()), most), most)
  end
  marks[#marks] = marks[1] and marks[#marks].row < reading.rows and marks[#marks] or nil
  return { options = { decimal = reading.numbers:for_second_pass() }, schema = reading:describe(), rows = reading.rows,
    marks = marks, may_lack_columns = reading.header.is_unordered }
end

---@param input pacile.Source
---@param settings table<string, any>
---@return pacile.Survey
function passes.survey(input, settings)
  local reading, parts = start(input, settings, settings.rows)
  if not (reading.tokens or reading.queries and input.size) then
    return survey(reading, settings.rows)
  elseif reading.queries then
    input:rewind()
  end
  local found = { rows = 0, options = {}, marks = {} }
  for batch in reading.queries and passes.open(input, settings, settings.rows)
    or sequences.batches(reading, parts, settings.rows), settings.rows do
    found.schema, found.rows = dataset.schema(batch), found.rows + batch:size()
  end
  return found
end

---A function that gives a data set of the next rows, or nil after the last. All have the same columns.
---@param input pacile.Source
---@param settings table<string, any>
---@param most integer rows in each
---@return fun(): pacile.Data?
function passes.open(input, settings, most)
  local reading, parts, rows = start(input, settings, math.min(most, limits.rows))
  local schema
  if rows == limits.rows then
    input:refuse(nil, "there are %d rows or more; read the file in batches", limits.rows)
  elseif reading.tokens then
    local next_sequences = sequences.batches(reading, parts, math.min(most, limits.rows))
    return function()
      return next_sequences(most)
    end
  elseif not reading.finished and reading:is_open() then
    local found = survey(reading, most)
    reading = open_reading(input, check.merge(reading.settings, found.options,
      { like = found.schema, surveyed = true }))
    schema, parts = found.schema, nil
  end
  schema = schema or reading:describe()
  local function next_records()
    if not parts then
      reading:forget()
      parts = reading:scan(most)
    end
    local scanned = parts
    parts = nil
    return scanned.rows > 0 and assemble(reading, scanned, schema) or nil, scanned.texts
  end
  return reading.queries and queries.batches(reading, next_records, most == math.maxinteger) or function()
    return (next_records())
  end
end

return passes
