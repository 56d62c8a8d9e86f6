-- Reads data sets from files and strings, whole or in batches.
local check = require "pacile.support.check"
local compat = require "pacile.support.compat"
local files = require "pacile.support.files"
local limits = require "pacile.read.limits"
local open_reading = require "pacile.read.reading"
local options = require "pacile.read.options"
local refusal = require "pacile.read.refusal"
local source = require "pacile.read.source"

local read = {}

---Opens a reading and scans its first rows, twice if the decimal mark showed itself too late.
local function start(input, settings, most)
  local reading = open_reading(input, settings)
  local parts, rows = reading:scan(most)
  if reading.numbers:misread() and input.size then
    input:rewind()
    return start(input, check.merge(settings, { decimal = reading.numbers:for_second_pass() }), most)
  end
  return reading, parts, rows
end

local function read_all(input, settings)
  local reading, parts, rows = start(input, settings, limits.rows)
  if rows == limits.rows then
    input:refuse(nil, "there are %d rows or more; read the file in batches", limits.rows)
  end
  return reading:assemble(parts, rows, reading:describe())
end

---Reads an ARFF, CSV, TSV or LIBSVM file.
---@param path string
---@param given? table options
---@return pacile.Data? data
---@return string? problem
function read.file(path, given)
  check.value("data.read: the path", path, files.path)
  local settings = options.check("data.read", given)
  files.require_access("data.read")
  local input, problem = source.open(path)
  if not input then
    return nil, problem
  end
  return refusal.catch(compat.closing, input, read_all, settings)
end

---Reads the same formats from a string.
---@param text string
---@param given? table options, and `name` for messages
---@return pacile.Data? data
---@return string? problem
function read.text(text, given)
  check.value("data.parse: the text", text, check.string)
  local settings = options.check("data.parse", given, { name = check.default(check.string, "the text") })
  return refusal.catch(read_all, source.of_text(text, settings.name), settings)
end

---Scans the rest of the file for its categories, labels and width, and starts again with those fixed.
local function survey(reading, settings)
  local input = reading.source
  if not input.size then
    input:refuse(nil, "later rows could add columns, and a pipe can't be read twice; give the columns with like")
  end
  repeat
    reading:forget(true)
    reading:is_open()
  until select(2, reading:scan(settings.rows)) < settings.rows
  local fixed = { decimal = reading.numbers:for_second_pass(), like = reading:describe() }
  input:rewind()
  return open_reading(input, check.merge(settings, fixed)), fixed.like
end

---Returns a function that gives the next batch, or nil after the last.
local function open_batches(input, settings)
  local reading, parts, rows = start(input, settings, settings.rows)
  local schema
  if rows == settings.rows and reading:is_open() then
    reading, schema = survey(reading, settings)
    parts, rows = reading:scan(settings.rows)
  end
  schema = schema or reading:describe()
  local first = reading:assemble(parts, rows, schema) --[[@as pacile.Data?]]
  return function()
    local batch = first
    if not batch and rows == settings.rows then
      reading:forget()
      parts, rows = reading:scan(settings.rows)
      batch = rows > 0 and reading:assemble(parts, rows, schema) or nil
    end
    first, parts = nil, {}
    return batch
  end
end

---Reads a file as data sets of `rows` rows that all have the same columns: `for batch in assert(batches(path)) do`.
---A fault in a later batch raises, since a loop would take nil for the end.
---@param path string
---@param given? table options, and `rows`
---@return (fun(): pacile.Data?)? iterator
---@return string? problem
---@return nil
---@return any closer which closes the file when a `for` loop ends
function read.batches(path, given)
  check.value("data.batches: the path", path, files.path)
  local settings = options.check("data.batches", given, { rows = check.default(check.count, 10000) })
  files.require_access("data.batches")
  local input, problem = source.open(path)
  if not input then
    return nil, problem
  end
  local next_batch
  next_batch, problem = refusal.catch(open_batches, input, settings)
  if not next_batch then
    input:close()
    return nil, problem
  end
  local failure
  return function()
    if failure then
      check.fail("%s", failure)
    elseif input.closed then
      return nil
    end
    -- After any error the position in the file is lost, so later calls must not carry on from it.
    failure = path .. ": an earlier batch failed"
    local batch
    batch, failure = refusal.catch(next_batch)
    if not batch then
      input:close()
    end
    return failure and check.fail("%s", failure) or batch
  end, nil, nil, setmetatable({}, { __close = function() input:close() end })
end

return read
