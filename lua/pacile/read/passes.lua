-- The passes over a table that it takes to give data sets: one, unless the file shows something too late.
local check = require "pacile.support.check"
local limits = require "pacile.read.limits"
local open_reading = require "pacile.read.reading"

local passes = {}

---Opens a reading and scans its first rows, again if the decimal mark or the kind of answers showed itself too late.
local function start(input, settings, most)
  local reading = open_reading(input, settings)
  local parts, rows = reading:scan(most)
  if (reading.misjudged or reading.numbers:misread()) and input.size then
    local correction = reading.misjudged and { only_classes = true } or { decimal = reading.numbers:for_second_pass() }
    input:rewind()
    return start(input, check.merge(settings, correction), most)
  end
  reading:confirm()
  if rows == 0 and reading.unanswered > 0 and not settings.from then -- with `like`, the answers may be yet to come
    input:rewind()
    return start(input, check.merge(settings, { unanswered = true }), most)
  end
  return reading, parts, rows
end

---What one pass over a whole file shows.
---@class pacile.Survey
---@field schema pacile.Schema
---@field rows integer
---@field options table<string, any> with `like`, they read the file in the same way again
---@field marks table[] a `pacile.Mark` after each batch where there can be one, with the rows before it as `row`

---Scans the rest of the file for its categories, labels and width.
---@param reading pacile.Reading
---@return pacile.Survey
local function survey(reading, most)
  local input, marks = reading.source, {}
  if not input.size then
    input:refuse(nil, "later rows could add columns, and a pipe can't be read twice; give the columns with like")
  end
  while not (reading.finished or reading.misjudged) do
    local mark = input:mark()
    marks[#marks + 1] = mark and check.merge(mark, { row = reading.rows, has_stray_quotes = reading.has_stray_quotes })
    -- Unless the columns are settled, the names that the codes stand for are still needed.
    reading:forget(reading:is_open() or not reading.like)
    reading:scan(most)
  end
  input:rewind()
  if reading.misjudged then
    return survey(start(input, check.merge(reading.settings, { only_classes = true }), most), most)
  end
  marks[#marks] = marks[1] and marks[#marks].row < reading.rows and marks[#marks] or nil
  return { options = { decimal = reading.numbers:for_second_pass() }, schema = reading:describe(), rows = reading.rows,
    marks = marks }
end

---@param input pacile.Source
---@param settings table<string, any>
---@return pacile.Survey
function passes.survey(input, settings)
  return survey(start(input, settings, settings.rows), settings.rows)
end

---A function that gives a data set of the next rows, or nil after the last. All have the same columns.
---@param input pacile.Source
---@param settings table<string, any>
---@return fun(most: integer): pacile.Data?
function passes.open(input, settings)
  local reading, schema
  return function(most)
    local parts, rows
    if reading then
      reading:forget()
      parts, rows = reading:scan(most)
    else
      reading, parts, rows = start(input, settings, math.min(most, limits.rows))
      if rows == limits.rows then
        input:refuse(nil, "there are %d rows or more; read the file in batches", limits.rows)
      elseif not reading.finished and reading:is_open() then
        local found = survey(reading, most)
        reading = open_reading(input, check.merge(reading.settings, found.options,
          { like = found.schema, surveyed = true }))
        schema, parts, rows = found.schema, reading:scan(most)
      end
      schema = schema or reading:describe()
    end
    return rows > 0 and reading:assemble(parts, rows, schema) or nil
  end
end

return passes
