-- Columns whose cells are codes for texts or declared values.
local check = require "pacile.support.check"
local column_moves = require "pacile.data.column_moves"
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
    local lower = spelling.lower(spelling.narrow(name)):gsub("%.$", "")
    if seen[lower] then
      return reading.source:warn_about(column.is_answer and "claim" or nil, { column = column },
        "%s and %s look alike, but are kept apart", check.show(seen[lower]), check.show(name))
    end
    seen[lower] = name
  end
end

return coded_columns
