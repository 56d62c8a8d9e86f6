-- Whether rows are in the order of time, and which parts of a date a model may then learn from.
local core = require "pacile.core"
local dates = require "pacile.data.dates"
local layout = require "pacile.data.layout"
local spelling = require "pacile.data.spelling"

local time_order = {}

local FEWEST_DATES = 20
-- A log is written nearly in order, so rows are compared with those a twentieth of the file away, and a few may differ.
local LAG_SHARE, MOST_DISORDER = 1 / 20, 0.01
-- Of another column of dates, so many late rows must be past the early ones for it to advance with time.
local ADVANCING_SHARE = 0.9
local DAY = 86400
-- The time never comes round. A month, a weekday or an hour has been seen in every value after so many seconds.
local CYCLES = { math.huge, 365 * DAY, 7 * DAY, DAY }

-- A duration, such as lap_time, is no time.
local NAMES = layout.positions { "time", "day", "week", "month", "year", "eventtime", "starttime", "unixtime" }
local LAST_WORDS = layout.positions { "timestamp", "ts", "epoch", "datetime", "date", "at" }

---Whether a column of numbers is named like a time: timestamp, day, created_at or orderDate.
---@param name string
---@return boolean
function time_order.is_named(name)
  local words = spelling.lower((name:gsub("([a-z])([A-Z])", "%1 %2")))
  return (NAMES[words:gsub("[ _-]", "")] or LAST_WORDS[words:match("[^ _.-]*$")]) ~= nil
end

---Whether a number may be a recent date: as 20240131, or in seconds or milliseconds since 1970.
---@param value number
---@return boolean
function time_order.may_be_date(value)
  local month, day = value // 100 % 100, value % 100
  return value >= 1e9 and value < 2.2e9 or value >= 1e12 and value < 2.2e12
    or value >= 1.9e7 and value < 2.1e7 and month >= 1 and month <= 12 and day >= 1 and day <= 31
end

---Seconds since 1970, or NaN, for each row.
---@param parts (pacile.Matrix|pacile.RowBlock)[]
---@param column pacile.Column
---@return number[]
function time_order.seconds(parts, column)
  local move = { from = column.index, to = 1, count = 1, dates = 1 }
  local seconds = core.read.assemble(parts, { move }, 1, false):column(1)
  for row = 1, #seconds do
    seconds[row] = (seconds[row] * DAY + 0.5) // 1
  end
  return seconds
end

local function known(values)
  local list = {}
  for _, value in ipairs(values) do
    list[#list + 1] = value == value and value or nil
  end
  return list
end

---The share of the rows in the first quarter whose mirror image in the last quarter is later, and earlier.
local function ends_apart(times)
  local count, later, earlier = #times // 4, 0, 0
  for row = 1, count do
    local change = times[#times + 1 - row] - times[row]
    later, earlier = later + (change > 0 and 1 or 0), earlier + (change < 0 and 1 or 0)
  end
  return later / count, earlier / count
end

---Whether enough rows have a time, and nearly all move one way from the row that is `lag` before them.
---@param times number[] the known ones
---@param rows integer
---@param lag integer
---@param most_disorder number
---@return boolean
---@return boolean rises
local function runs_one_way(times, rows, lag, most_disorder)
  local seen, distinct, rises, falls = {}, 0, 0, 0
  for row, time in ipairs(times) do
    local change = time - (times[row - lag] or time)
    distinct, seen[time] = distinct + (seen[time] and 0 or 1), true
    rises, falls = rises + (change > 0 and 1 or 0), falls + (change < 0 and 1 or 0)
  end
  return distinct >= FEWEST_DATES and 2 * #times > rows and math.min(rises, falls) <= most_disorder * (rises + falls),
    rises > falls
end

---@param values number[] of a sample, in the file's order
---@return boolean
---@return boolean rises
function time_order.is_followed(values)
  local times = known(values)
  local is_ordered, rises = runs_one_way(times, #values, math.ceil(#times * LAG_SHARE), MOST_DISORDER)
  local later, earlier = ends_apart(times)
  return is_ordered and (rises and later or earlier) >= 1 - MOST_DISORDER, rises
end

---Whether the rows are several series, one after another and each in order, as in a file sorted by shop and date.
---@param values number[] of a sample, in the file's order
---@return boolean
function time_order.is_in_series(values)
  return (runs_one_way(known(values), #values, 1, 1 / FEWEST_DATES))
end

---Whether later rows have later dates in a column, so that new rows will exceed them.
---@param values number[]
---@param times number[] of the same rows
---@return boolean
function time_order.advances(values, times)
  local rows, ordered = {}, {}
  for row, time in ipairs(times) do
    rows[#rows + 1] = time == time and row or nil
  end
  table.sort(rows, function(a, b) return times[a] < times[b] or times[a] == times[b] and a < b end)
  for place, row in ipairs(rows) do
    ordered[place] = values[row]
  end
  return ends_apart(known(ordered)) >= ADVANCING_SHARE
end

---The first part of a date whose values come round twice in these dates: once to learn, and once to measure.
---@param values number[]
---@return integer
function time_order.first_cyclic_part(values)
  local low, high, part = math.huge, -math.huge, 1
  for _, value in ipairs(known(values)) do
    low, high = math.min(low, value), math.max(high, value)
  end
  while part <= #dates.parts and high - low < 2 * CYCLES[part] * 0.99 do
    part = part + 1
  end
  return part
end

return time_order
