-- Lists of pieces, which tell `core.read.assemble` where each source column goes.
local check = require "pacile.check"
local words = require "pacile.data.words"

local pieces = {}

---Adds a plain column, as part of the last run if it continues that.
---@param list pacile.Piece[]
---@param from integer
---@param to integer
function pieces.add_column(list, from, to)
  local last = list[#list]
  if last and not (last.codes or last.values) and last.from + last.count == from and last.to + last.count == to then
    last.count = last.count + 1
  else
    list[#list + 1] = { from = from, to = to, count = 1 }
  end
end

---Adds a column of a file that holds numbers, or declared values that stand for numbers.
---@param list pacile.Piece[]
---@param reading pacile.Reading
---@param column pacile.Column
---@param to integer
function pieces.add_numbers(list, reading, column, to)
  if not column.values then
    return pieces.add_column(list, column.index, to)
  elseif reading.sparse and column.values[1] ~= 0 then
    reading.source:warn({ column = column }, "a sparse row that omits this cell has %s, the first declared value",
      check.show(column.declared[1]))
  end
  list[#list + 1] = { from = column.index, to = to, count = 1, values = column.values }
end

---The different texts that the codes of a column stand for.
---@param entries (string|false)[]
---@return string[]
function pieces.distinct(entries)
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
function pieces.warn_of_lookalikes(reading, column, names)
  local seen = {}
  for _, name in ipairs(names) do
    local lower = words.lower(words.narrow(name)):gsub("%.$", "")
    if seen[lower] then
      return reading.source:warn_about(column.is_answer and "claim" or nil, { column = column },
        "%s and %s look alike, but are kept apart", check.show(seen[lower]), check.show(name))
    end
    seen[lower] = name
  end
end

---@param list pacile.Piece[]
---@return pacile.Piece[] list in the order of the source columns
function pieces.sorted(list)
  table.sort(list, function(a, b)
    return a.from < b.from
  end)
  return list
end

return pieces
