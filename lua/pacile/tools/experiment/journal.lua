-- The finished trials of an experiment, a line of JSON each. Appending costs the same however long the run, and
-- an interruption can damage only the last line.
local catch = require "pacile.support.catch"
local check = require "pacile.support.check"
local compat = require "pacile.support.compat"
local files = require "pacile.support.files"
local json = require "pacile.support.json"

local journal = {}

---@param path string
---@return table<string, table>? results keyed by the JSON of their settings
---@return string? problem
function journal.open(path)
  if not files.status(path) then
    return journal.clear(path)
  end
  local text, problem = files.read(path)
  if not text then
    return nil, problem
  end
  local results, number, whole_lines = {}, 0, text:match("^.*\n") or ""
  for line in whole_lines:gmatch("([^\n]*)\n") do
    number = number + 1
    local entry = json.decode(line)
    local encoded, key = catch(json.encode, check.table.accepts(entry) and entry.settings)
    if not (encoded and check.table.accepts(entry) and check.table.accepts(entry.results)) then
      return nil, ("%s: line %d is not a finished trial; remove it, or pass resume = false"):format(path, number)
    end
    results[key] = entry.results
  end
  if #whole_lines < #text then
    local written, write_problem = files.write(path, whole_lines)
    return written and results or nil, write_problem
  end
  return results
end

---@param path string
---@return table? results none
---@return string? problem
function journal.clear(path)
  local written, problem = files.write(path, "")
  return written and {} or nil, problem
end

---@param path string
---@param settings table
---@param results table
---@return boolean? written
---@return string? problem
function journal.append(path, settings, results)
  local line = json.encode { settings = settings, results = results } .. "\n"
  local file, problem = io.open(path, "ab")
  if not file then
    return nil, problem
  end
  local written, write_problem = compat.closing(file, function()
    local buffered, failure = file:write(line)
    if not buffered then
      return nil, failure
    end
    return file:flush()
  end)
  if not written then
    return nil, ("can't write %s: %s"):format(path, write_problem)
  end
  return true
end

return journal
