-- The operations that move cells, in an exported model.
local vector = require "pacile.runtime.math.vector"

local kinds = {}

function kinds.copy()
  return vector.dense
end

local function select_sparse(x, places, width)
  local columns, values = {}, {}
  for index, column in ipairs(x.columns) do
    if places[column] then
      columns[#columns + 1], values[#columns + 1] = places[column], x.values[index]
    end
  end
  return { width = width, columns = columns, values = values }
end

-- A sparse selection picks no column twice.
function kinds.select(operation)
  local columns, places = operation.columns, operation.is_sparse and {}
  for index = 1, places and #columns or 0 do
    places[columns[index]] = index
  end
  return function(x, chosen)
    if x.columns and places then
      return select_sparse(x, places, #columns)
    end
    local cells = vector.dense(x)
    for index = 1, #columns do
      chosen[index] = cells[columns[index]]
    end
    return chosen
  end
end

local function append(row, part)
  local columns, values, width = vector.entries(part)
  local count = #row.columns
  for index = 1, #columns do
    row.columns[count + index], row.values[count + index] = row.width + columns[index], values[index]
  end
  row.width = row.width + width
  return row
end

function kinds.join()
  return function(left, cells, right)
    if left.columns or right.columns then
      return append(append({ width = 0, columns = {}, values = {} }, left), right)
    end
    local width = #left
    for column = 1, width + #right do
      cells[column] = left[column] or right[column - width]
    end
    return cells
  end
end

return function(operation)
  return kinds[operation.kind](operation)
end
