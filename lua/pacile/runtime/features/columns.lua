-- The steps of columns.lua in an exported model.
local vector = require "pacile.runtime.math.vector"

local kinds = {}

-- Nil if a column is picked twice.
local function places_of(columns)
  local places = {}
  for index, column in ipairs(columns) do
    if places[column] then
      return nil
    end
    places[column] = index
  end
  return places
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

function kinds.select(step)
  local columns, places = step.columns, step.sparse and places_of(step.columns)
  return function(x)
    if x.columns and places then
      return select_sparse(x, places, #columns)
    end
    local cells, chosen = vector.dense(x), {}
    for index = 1, #columns do
      chosen[index] = cells[columns[index]]
    end
    return chosen
  end
end

function kinds.bias(step)
  return function(x)
    local cells, longer = vector.dense(x), {}
    for column = 1, #cells do
      longer[column] = cells[column]
    end
    longer[#cells + 1] = step.value
    return longer
  end
end

return function(step)
  return kinds[step.kind](step)
end
