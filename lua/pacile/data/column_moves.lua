-- Lists of moves, which tell `core.read.assemble` where each source column goes.
local column_moves = {}

---Adds a plain column, as part of the last run if it continues that.
---@param list pacile.Move[]
---@param from integer
---@param to integer
function column_moves.add_column(list, from, to)
  local last = list[#list]
  if last and not (last.codes or last.values) and last.from + last.count == from and last.to + last.count == to then
    last.count = last.count + 1
  else
    list[#list + 1] = { from = from, to = to, count = 1 }
  end
end

---@param list pacile.Move[]
---@return pacile.Move[] list in the order of the source columns
function column_moves.sorted(list)
  table.sort(list, function(a, b)
    return a.from < b.from
  end)
  return list
end

return column_moves
