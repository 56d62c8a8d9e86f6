-- Columns of dates: how their cells are spelt, and which of a date's parts they have.
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dates = require "pacile.data.dates"
local markers = require "pacile.read.markers"
local spelling = require "pacile.data.spelling"

local date_columns = {}

local FIRST_LOOK, MOST_MISFITS = 2, 0.1

-- How a cell starts, and the patterns that it may then have.
local DAYS = {
  { "^%d%d%d%d%-%d%d?%-%d%d?", "yyyy-MM-dd" },
  { "^%d%d%d%d/%d%d?/%d%d?", "yyyy/MM/dd" },
  { "^%d%d?%.%d%d?%.%d%d%d%d", "dd.MM.yyyy" },
  { "^%d%d?/%d%d?/%d%d%d?%d?", "dd/MM/yyyy", "MM/dd/yyyy" },
  { "^%d%d?%-%d%d?%-%d%d%d%d", "dd-MM-yyyy", "MM-dd-yyyy" },
  { "^%d%d?%-[A-Za-z]+%-%d%d%d?%d?", "dd-MMM-yyyy" },
  { "^%d%d?/[A-Za-z]+/%d%d%d%d", "dd/MMM/yyyy" },
  { "^%d%d? [A-Za-z]+ %d%d%d%d", "dd MMM yyyy" },
  { "^[A-Za-z]+, %d%d? [A-Za-z]+ %d%d%d%d", "EEE, dd MMM yyyy" },
  { "^[A-Za-z]+ %d%d?, %d%d%d%d", "MMM dd, yyyy" },
  { "^", "" },
}
-- The parts of a time of day after its minutes. Each may be absent.
local AFTER_MINUTES = { { ":%d%d", ":ss" }, { "%.%d+", ".SSS" }, { " [AaPp][Mm]", " a" }, { "[AaPp][Mm]", "a" },
  { " [A-Z+-][A-Z0-9:]*", " Z" } }

---The pattern of what follows the day.
local function time_pattern(text)
  local pattern, rest = text:match("^([ ,:]*)%d%d?:%d%d(.*)$")
  if not pattern then
    return text == "" and "" or nil
  end
  pattern = pattern .. (rest:find("[AaPp][Mm]") and "hh:mm" or "HH:mm")
  for _, part in ipairs(AFTER_MINUTES) do
    local after = rest:match("^" .. part[1] .. "(.*)$")
    pattern, rest = after and pattern .. part[2] or pattern, after or rest
  end
  return rest == "" and pattern or nil
end

local function count_misfits(texts, pattern)
  local read, count = dates.reader(pattern or nil), 0
  for _, text in ipairs(texts) do
    count = count + (read(text) and 0 or 1)
  end
  return count
end

---The patterns that a text may have. False stands for ISO 8601.
---@return (string|false)[]
local function patterns_of(text, given)
  if text:find("^%d%d%d%d[-/]%d%d[-/]%d%d") and core.read.date(text) and not (given and dates.fits(text, given)) then
    return { false }
  elseif given and dates.fits(text, given) then
    return { given }
  end
  local patterns = {}
  for _, day in ipairs(DAYS) do
    local rest = text:match(day[1] .. "(.*)$")
    local time = rest and time_pattern(rest)
    for place = 2, time and #day or 0 do
      patterns[#patterns + 1] = day[place] .. time
    end
  end
  return patterns
end

---The patterns that fit the most texts. A few that fit none are faults, which the scan then names.
---@return (string|false)[]
local function fitting_patterns(texts, given)
  for _, text in ipairs { texts[1], texts[#texts // 2 + 1], texts[#texts] } do
    local fitting, fewest = {}, #texts * MOST_MISFITS
    for _, pattern in ipairs(patterns_of(text, given)) do
      local misfits = count_misfits(texts, pattern)
      fitting = misfits < fewest and {} or fitting
      if misfits <= fewest then
        fitting[#fitting + 1], fewest = pattern, misfits
      end
    end
    if fitting[1] ~= nil then
      return fitting
    end
  end
  return {}
end

local function first_cells(reading, column, most)
  local texts, is_marker = {}, markers.test(reading.settings)
  for _, written in ipairs(reading.header.sample(column, most)) do
    local text = spelling.clean(written)
    texts[#texts + 1] = text ~= "" and text ~= "NaT" and not is_marker(text) and text or nil
  end
  return texts
end

---Whether a column holds dates, by its declaration or its first cells. If so, it gets its pattern.
---@param reading pacile.Reading
---@param column pacile.Column
---@return boolean
function date_columns.detect(reading, column)
  if column.type and column.type ~= "string" then
    return column.type == "date"
  end
  local given, looked_at = dates.pattern_of(reading.settings.date_format), first_cells(reading, column, FIRST_LOOK)
  local may_be = not looked_at[1]
  for _, text in ipairs(looked_at) do
    may_be = may_be or (given or not core.read.number(text, ".")) and text:find(given and "%d" or "%d[-/.:, ]")
  end
  local texts = may_be and first_cells(reading, column) or {}
  local patterns = texts[1] and fitting_patterns(texts, given) or {}
  if patterns[2] then
    reading.source:refuse({ column = column }, "%s may have the day or the month first; set date_format to %s or %s, "
      .. "or list the column in categorical or ignore", check.show(texts[1]), check.show(dates.format_of(patterns[1])),
      check.show(dates.format_of(patterns[2])))
  end
  column.pattern = patterns[1] or nil
  return patterns[1] ~= nil
end

---Has a column read as dates.
---@param reading pacile.Reading
---@param column pacile.Column
---@param expected? string the pattern that it had before
function date_columns.assign(reading, column, expected)
  if not (column.pattern or column.type == "date") then
    column.pattern = dates.pattern_of(reading.settings.date_format) or expected
  end
  if column.pattern and not dates.is_pattern(column.pattern) then
    reading.source:refuse({ column = column }, "dates like %s can't be read: a pattern may have the letters "
      .. "y M d E H h a m s S z Z X", check.show(column.pattern))
  end
  cells.assign(reading, column, column.pattern and cells.patterned_date or cells.date)
end

---The fields that a column in ISO 8601 has, by their letters in a pattern.
local function iso_letters(reading, column)
  local texts = "\n" .. table.concat(first_cells(reading, column), "\n")
  return (column.type == "date" or texts:find("%d[Tt ]%d")) and "yMdH"
    or texts:find("\n%d%d%d%d[-/]?%d%d[-/]?%d%d") and "yMd" or "yM"
end

---The same for a new feature, which has the parts of a date that its cells show.
---@param reading pacile.Reading
---@param column pacile.Column
function date_columns.use(reading, column)
  date_columns.assign(reading, column)
  local letters = column.pattern and column.pattern:gsub("'[^']*'", "") or iso_letters(reading, column)
  local has_hour = letters:find("[Hh]")
  column.has_days = letters:find("d") ~= nil
  column.first_part = has_hour and not letters:find("[yMd]") and #dates.parts or 1
  column.last_part = has_hour and #dates.parts or #dates.parts - 1
end

return date_columns
