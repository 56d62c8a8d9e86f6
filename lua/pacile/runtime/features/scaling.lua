-- The steps of scaling.lua in an exported model.
local vector = require "pacile.runtime.math.vector"

local kinds = {}

function kinds.standardize(step)
  local shift, divisor = step.shift, step.divisor
  return function(x)
    local columns, values, scaled = not shift and x.columns, shift and vector.dense(x) or x.values or x, {}
    for index = 1, #values do
      local value = shift and values[index] - shift[index] or values[index]
      scaled[index] = divisor and value / divisor[columns and columns[index] or index] or value
    end
    return columns and { width = x.width, columns = columns, values = scaled } or scaled
  end
end

local function divided(values, divisor)
  local quotients = {}
  for index = 1, #values do
    quotients[index] = values[index] / divisor
  end
  return quotients
end

local function norm_of(values)
  local squares = vector.squares(values)
  if squares > 1e-280 and squares < 1e280 then
    return math.sqrt(squares)
  end
  local largest = vector.largest_size(values)
  return largest > 0 and largest * math.sqrt(vector.squares(divided(values, largest))) or 0
end

function kinds.normalize()
  return function(x)
    local norm = norm_of(x.values or x)
    local scaled = divided(x.values or x, norm > 0 and norm or 1)
    return x.columns and { width = x.width, columns = x.columns, values = scaled } or scaled
  end
end

return function(step)
  return kinds[step.kind](step)
end
