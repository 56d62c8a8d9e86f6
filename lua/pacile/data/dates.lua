-- Dates as features. ISO 8601 is read in C, and the patterns of ARFF headers are rewritten to that.
local core = require "pacile.core"
local patterns = require "pacile.runtime.data.date_patterns"

local dates = {}

---What a column of dates becomes. The hour is left out where there are no times.
dates.parts = { "time", "month", "weekday", "hour" }

---@param pattern any
---@return boolean
function dates.is_pattern(pattern)
  return patterns.rewriter(pattern) ~= nil
end

---A function that gives a text's stamp and then its parts, or nothing if it is no date. ISO 8601 always serves.
---@param pattern? string
---@return fun(text: string): number?, ...
function dates.reader(pattern)
  local rewrite = patterns.rewriter(pattern)
  return rewrite and function(text)
    return core.read.date(rewrite(text))
  end or core.read.date
end

return dates
