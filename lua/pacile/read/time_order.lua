-- Whether rows are in the order of time, and which parts of a date a model may then learn from.
local core = require "pacile.core"
local dates = require "pacile.data.dates"

local time_order = {}

local FEWEST_DATES = 20
-- A log is written nearly in order, so rows are compared with those a twentieth of the file away, and a few may differ.
local LAG_SHARE, MOST_DISORDER = 1 / 20, 0.01
-- Of another column of dates, so many late rows must be past the early ones for it to advance with time.
local ADVANCING_SHARE = 0.9
local DAY = 86400
-- The time never comes round. A month, a weekday or an hour has been seen in every value after so many seconds.
local CYCLES = { math.huge, 365 * DAY, 7 * DAY, DAY }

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

---@param values number[] of a sample, in the file's order
---@return boolean
function time_order.is_followed(values)
  local times, seen, distinct, rises, falls = known(values), {}, 0, 0, 0
  local lag = math.ceil(#times * LAG_SHARE)
  for row, time in ipairs(times) do
    local change = time - (times[row - lag] or time)
    distinct, seen[time] = distinct + (seen[time] and 0 or 1), true
    rises, falls = rises + (change > 0 and 1 or 0), falls + (change < 0 and 1 or 0)
  end
  local later, earlier = ends_apart(times)
  return distinct >= FEWEST_DATES and 2 * #times > #values and math.min(rises, falls) <= MOST_DISORDER * (rises + falls)
    and (rises > falls and later or earlier) >= 1 - MOST_DISORDER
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
