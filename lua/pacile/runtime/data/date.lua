-- Reads a date in an exported model, as src/core/read/date.c does.
local patterns = require "pacile.runtime.data.date_patterns"

local floor = math.floor

local DAY = 86400

-- Years are counted from March, so that a leap day comes last. Month 13 is the next January.
local function day_number(year, month, day)
  year = month <= 2 and year - 1 or year
  return year * 365 + floor(year / 4) - floor(year / 100) + floor(year / 400)
    + floor((153 * ((month + 9) % 12) + 2) / 5) + day - 1
end

local EPOCH = day_number(1970, 1, 1)

-- Each reader gives its value and the text after it, or nothing.
local function field(text, low, high)
  local value = tonumber(text:match("^[0-9][0-9]") or "")
  return value and value >= low and value <= high and value or nil, text:sub(3)
end

-- An optional further field of a time, with or without its colon.
local function sixtieths(text, high)
  if text:find("^[:0-9]") then
    return field(text:match("^:?(.*)"), 0, high)
  end
  return 0, text
end

local function read_day(text)
  local year, mark, after_year = text:match("^([0-9][0-9][0-9][0-9])([-/]?)(.*)")
  local month, rest = field(after_year or "", 1, 12)
  local day = 1 ---@type number?
  if mark == "" or rest:find("^[-/]") then
    day, rest = field(rest:sub(#mark + 1), 1, 31)
  end
  local number = month and day and day_number(tonumber(year), month, day)
  return number and number < day_number(tonumber(year), month + 1, 1) and number - EPOCH, rest, month
end

local function read_time(text)
  local hour, after_hour = field(text, 0, 24)
  local minute, after_minute = sixtieths(after_hour, 59)
  local second, rest = sixtieths(after_minute, 60)
  local seconds = hour and minute and second and (hour * 60 + minute) * 60 + second
  return seconds and seconds <= DAY and seconds, rest ~= after_minute and rest:match("^[.,][0-9]*(.*)") or rest
end

-- Minutes ahead of UTC. The text must end with them.
local function read_offset(text)
  text = text:match("^ ?(.*)")
  if text == "" or text == "UTC" or text == "Z" or text == "z" then
    return 0
  end
  local hour, after_hour = field(text:match("^[-+](.*)") or "", 0, 23)
  local minute, rest = sixtieths(after_hour, 59)
  return hour and minute and rest == "" and (text:find("^%-") and -1 or 1) * (hour * 60 + minute)
end

-- Days since 1970 in UTC; and the month, weekday and hour on the writer's clock.
local function parts_of(text)
  local days, rest, month = read_day(text)
  local seconds, offset = 0, 0 ---@type any, any
  if days and rest ~= "" then
    seconds, rest = read_time(rest:match("^[Tt ](.*)") or "")
    offset = read_offset(rest)
  end
  if not (days and seconds and offset) then
    return nil
  elseif seconds == DAY then
    local is_last = days + EPOCH + 1 == day_number(tonumber(text:sub(1, 4)), month + 1, 1)
    days, seconds, month = days + 1, 0, is_last and month % 12 + 1 or month
  end
  return { (days * DAY + seconds - offset * 60) / DAY, month, (days + 3) % 7 + 1, seconds / 3600 }
end

return function(date)
  local to_iso = date.pattern and patterns.rewriter(date.pattern)
  return function(text)
    local parts = parts_of(to_iso and to_iso(text) or text)
    for _ = 1, parts and date.skip or 0 do
      table.remove(parts or {}, 1)
    end
    return parts
  end
end
