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
  return reading, parts, rows
end

---Scans the rest of the file for its categories, labels and width. Returns the settings that fix those.
---@param reading pacile.Reading
local function survey(reading, most)
  local input = reading.source
  if not input.size then
    input:refuse(nil, "later rows could add columns, and a pipe can't be read twice; give the columns with like")
  end
  repeat
    reading:forget(true)
    reading:is_open()
    reading:scan(most)
  until reading.finished or reading.misjudged
  input:rewind()
  if reading.misjudged then
    return survey(start(input, check.merge(reading.settings, { only_classes = true }), most), most)
  end
  return check.merge(reading.settings,
    { decimal = reading.numbers:for_second_pass(), like = reading:describe(), surveyed = true })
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
        reading = open_reading(input, survey(reading, most))
        schema, parts, rows = reading.like, reading:scan(most)
      end
      schema = schema or reading:describe()
    end
    return rows > 0 and reading:assemble(parts, rows, schema) or nil
  end
end

return passes
