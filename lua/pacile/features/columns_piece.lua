-- The steps of columns.lua in an exported model.
local vector = require "pacile.math.vector_piece"

local kinds = {}

function kinds.select(step)
  local columns = step.columns
  return function(x)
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
