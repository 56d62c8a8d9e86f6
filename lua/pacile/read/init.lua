-- Reads data sets from files and strings, whole or in batches.
local check = require "pacile.support.check"
local compat = require "pacile.support.compat"
local files = require "pacile.support.files"
local options = require "pacile.read.options"
local passes = require "pacile.read.passes"
local refusal = require "pacile.read.refusal"
local source = require "pacile.read.source"

local read = {}

local function read_all(input, settings)
  return passes.open(input, settings, math.maxinteger)()
end

---Gives the action's result on the opened file, or nil and the message of its refusal.
---@param what string the caller, for errors
---@param path string
---@param action function
---@param settings table
---@return any, string?
local function with_file(what, path, action, settings)
  files.require_access(what)
  local input, problem = source.open(path)
  if not input then
    return nil, problem
  end
  return refusal.catch(compat.closing, input, action, settings)
end

---Reads a file.
---@param path string
---@param given? pacile.ReadOptions
---@return pacile.Data? data
---@return string? problem
function read.file(path, given)
  check.value("data.read: the path", path, files.path)
  local settings = options.check("data.read", given)
  return with_file("data.read", path, read_all, settings)
end

---Reads a string as `read` does a file. It needs no `io`.
---@param text string
---@param given? pacile.ParseOptions
---@return pacile.Data? data
---@return string? problem
function read.text(text, given)
  check.value("data.parse: the text", text, check.string)
  local settings = options.check("data.parse", given, { name = check.default(check.string, "the text") })
  return refusal.catch(read_all, source.of_text(text, settings.name), settings)
end

---Reads the first batch at once, so that a fault in it is returned.
local function open_batches(input, settings)
  local next_rows = passes.open(input, settings, settings.rows)
  local waiting = { next_rows() }
  return function()
    return table.remove(waiting) or next_rows()
  end
end

---The values of a `for` loop over the batches of a source, or nil and a message.
local function iterate(input, settings)
  local next_batch, problem = refusal.catch(open_batches, input, settings)
  if not next_batch then
    input:close()
    return nil, problem
  end
  local failure
  local function close()
    input:close()
  end
  return function()
    if failure then
      check.fail("%s", failure)
    elseif input.closed then
      return nil
    end
    -- After any error the position in the file is lost, so later calls must not carry on from it.
    failure = input.name .. ": an earlier batch failed"
    local batch
    batch, failure = refusal.catch(next_batch)
    if not batch then
      input:close()
    end
    return failure and check.fail("%s", failure) or batch
  end, nil, nil, setmetatable({ close = close }, { __close = close })
end

local BATCH_ROWS = check.default(check.count, 10000)

---Reads a file as data sets of `rows` rows that all have the same columns: `for batch in assert(batches(path)) do`.
---A fault in a later batch raises, since a loop would take nil for the end.
---@param path string
---@param given? pacile.BatchOptions
---@return (fun(): pacile.Data?)? iterator
---@return string? problem
---@return nil
---@return any closer which closes the file when a `for` loop ends
function read.batches(path, given)
  check.value("data.batches: the path", path, files.path)
  local settings = options.check("data.batches", given, { rows = BATCH_ROWS })
  files.require_access("data.batches")
  local input, problem = source.open(path)
  if not input then
    return nil, problem
  end
  return iterate(input, settings)
end

---What the library's own callers may ask of `read.stream`.
---@class pacile.StreamSettings
---@field answers? false pass over the answers and groups, whatever they hold
---@field every_line? boolean a line of empty cells is a row, and so is a blank line where there is one column
---@field copy? (string|integer)[]|true columns whose texts each batch gives as `copied[row]`, with `copied_names`
---@field from? pacile.Mark one of a survey, where the rows start; it needs `like`

---Batches of a path or of an open file. On a pipe, a batch is the whole lines that have arrived.
---@param file string|file* an open one stays open, and must not have been read from
---@param given? table options, `rows`, and `name` for messages
---@param private? pacile.StreamSettings
---@return (fun(): pacile.Data?)? iterator
---@return string? problem
---@return nil
---@return any closer with a method `close`
function read.stream(file, given, private)
  local settings = options.check("data.batches", given,
    { rows = BATCH_ROWS, name = check.default(check.string, "standard input") })
  settings = check.merge(settings, private)
  if type(file) ~= "string" then
    return iterate(source.of_stream(file, settings.name), settings)
  end
  local input, problem = source.open(file)
  if not input then
    return nil, problem
  end
  input.live = not input.size
  return iterate(input, settings)
end

local function survey(input, settings)
  local found = passes.survey(input, settings)
  return check.merge(found, { warnings = input.warnings, topics = input.topics })
end

---One pass over a file in bounded memory, which assembles no x.
---@param path string
---@param given? table options, and `rows` between marks
---@return pacile.Survey|{ warnings: string[], topics: table<string, pacile.Topic> }|nil
---@return string? problem
function read.survey(path, given)
  local settings = options.check("data.batches", given, { rows = BATCH_ROWS })
  return with_file("data.batches", path, survey, settings)
end

return read
