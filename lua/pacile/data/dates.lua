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

---Whether a text is written in a pattern, whatever day it names.
---@param text string
---@param pattern string
---@return boolean
function dates.fits(text, pattern)
  return patterns.rewriter(pattern)(text) ~= text
end

-- The fields of strptime, and those that stand for several.
local LETTERS = { Y = "yyyy", y = "yy", m = "MM", b = "MMM", d = "dd", a = "EEE", H = "HH", I = "hh", M = "mm",
  S = "ss", f = "SSS", p = "a", z = "Z", Z = "z" }
local SHORTHANDS = { F = "%Y-%m-%d", D = "%m/%d/%y", T = "%H:%M:%S", R = "%H:%M", r = "%I:%M:%S %p", B = "%b", h = "%b",
  A = "%a", e = "%d", k = "%H", l = "%I" }

---The pattern for a format of strptime. Nil if it has no field, or one that is not understood.
---@param format any
---@return string?
function dates.pattern_of(format)
  if type(format) ~= "string" or not format:find("%", 1, true) then
    return nil
  end
  local pattern = format:gsub("%%(.)", SHORTHANDS):gsub("(%%?)(.)", function(mark, letter)
    return mark ~= "" and (LETTERS[letter] or letter == "%" and "%" or "q")
      or letter == "'" and "''" or letter:find("[A-Za-z]") and "'" .. letter .. "'" or letter
  end)
  return dates.is_pattern(pattern) and pattern or nil
end

---The reverse, for a pattern without quotes.
---@param pattern string
---@return string
function dates.format_of(pattern)
  local fields = {}
  for field, letters in next, LETTERS do
    fields[letters] = "%" .. field
  end
  return (pattern:gsub("[A-Za-z]+", fields))
end

local function without_parts(skip, stamp, ...)
  return stamp, select(stamp and skip + 1 or 1, ...)
end

---A function that gives a text's stamp and then its parts, or nothing if it is no date. ISO 8601 always serves.
---@param pattern? string
---@param skip? integer leave out so many of the first parts
---@return fun(text: string): number?, ...
function dates.reader(pattern, skip)
  local rewrite = patterns.rewriter(pattern)
  return (rewrite or skip) and function(text)
    return without_parts(skip or 0, core.read.date(rewrite and rewrite(text) or text))
  end or core.read.date
end

return dates
