-- Columns whose cells are codes for texts or declared values.
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local column_moves = require "pacile.data.column_moves"
local core = require "pacile.core"
local layout = require "pacile.data.layout"
local spelling = require "pacile.data.spelling"

local coded_columns = {}

---Adds a column of a file that holds numbers, or declared values that stand for numbers.
---@param list pacile.Move[]
---@param reading pacile.Reading
---@param column pacile.Column
---@param to integer
function coded_columns.add_numbers(list, reading, column, to)
  if not column.values then
    return column_moves.add_column(list, column.index, to)
  elseif reading.sparse and column.values[1] ~= 0 then
    reading.source:warn({ column = column }, "a sparse row that omits this cell has %s, the first declared value",
      check.show(column.declared[1]))
  end
  list[#list + 1] = { from = column.index, to = to, count = 1, values = column.values }
end

---Whether 2,3 is a number in this column. It is not where numbers have points, or beside a list such as 1,2,3.
local function has_decimal_commas(reading, entries)
  for _, entry in ipairs(entries) do
    if entry and entry:find("^[0-9]+,[0-9]+,[0-9,]+$") then
      return false
    end
  end
  return reading.header.separator ~= "," and reading.numbers.mark ~= "."
end

---One spelling for a number, so that 2.0 is 2. Digits alone stay, as in 007, and so do the fractions of a code.
---@return string name
---@return boolean? is_fraction
local function number_name(text, has_commas, is_code)
  local pointed = has_commas and text:find(",", 1, true) and text:gsub(",", ".") or text
  local value = #text <= 16 and text:find("[^0-9]") and not text:find("[eE]") and core.read.number(pointed, ".")
  local is_fraction = value and value % 1 ~= 0
  return not value and text or is_fraction and is_code and pointed or core.format_number(value + 0.0), is_fraction
end

---The name of a group, from a cell as it is written.
---@param text string
---@return string
function coded_columns.name(text)
  return text:find("[^0-9]") and (number_name(spelling.clean(text), false, true)) or text
end

---ARFF keeps the spaces inside quotes. They stay only where nothing else tells two values apart.
local function padded_twins(entries)
  local counts = {}
  for _, entry in ipairs(entries) do
    local trimmed = entry and spelling.trim(entry)
    counts[trimmed] = (counts[trimmed] or 0) + 1
  end
  return counts
end

---The category or class that each code of a column stands for, at code + 1. Codes of one number share a name.
---@param reading pacile.Reading
---@param column pacile.Column
---@param known? string[] names that are expected, and so stay as they are written
---@return (string|false)[]
function coded_columns.names(reading, column, known)
  local entries, source, topic = cells.entries(column) or {}, reading.source, column.is_answer and "claim" or nil
  if column.kind ~= cells.class and column.kind ~= cells.category then
    return entries
  end
  column.is_known = column.is_known or known and layout.positions(known)
  local is_known, has_commas = column.is_known or {}, has_decimal_commas(reading, entries)
  local twins, names, written = reading.header.dialect == "arff" and not known and padded_twins(entries), {}, {}
  for code, entry in ipairs(entries) do
    local text = entry and not is_known[entry] and not (twins and twins[spelling.trim(entry)] > 1)
      and cells.unguarded(spelling.trim(entry))
    local name, is_fraction = entry, nil
    if text then
      name, is_fraction = number_name(text, has_commas, column.categorical)
    end
    local place = { column = column, line = column.lines[code] }
    if written[name] and (is_fraction or written[name].is_fraction) then
      source:warn_about(topic, place, "%s and %s are read as one number; list the column in categorical to keep them "
        .. "apart", check.show(written[name].text), check.show(entry))
    elseif text and text:find(",", 1, true) and not name:find(",", 1, true) and not (reading.numbers.mark or known) then
      source:warn_about(topic, place, '%s is read as the number %s; if it is a list, use tags, or set decimal to "."',
        check.show(text), name)
    end
    names[code], written[name] = name, { text = entry, is_fraction = is_fraction }
  end
  return names
end

---The different texts that the codes of a column stand for.
---@param entries (string|false)[]
---@return string[]
function coded_columns.distinct(entries)
  local list, seen = {}, {}
  for _, entry in ipairs(entries) do
    if entry and not seen[entry] then
      list[#list + 1], seen[entry] = entry, true
    end
  end
  return list
end

---@param reading pacile.Reading
---@param column pacile.Column
---@param names string[] categories, classes or tags
function coded_columns.warn_of_lookalikes(reading, column, names)
  local seen = {}
  for _, name in ipairs(names) do
    local lower = spelling.folded(name):gsub("%.$", "")
    if seen[lower] then
      return reading.source:warn_about(column.is_answer and "claim" or nil, { column = column },
        "%s and %s look alike, but are kept apart", check.show(seen[lower]), check.show(name))
    end
    seen[lower] = name
  end
end

return coded_columns
