-- A kernel's value between a row and each center, in an exported model.
local vector = require "pacile.runtime.math.vector"

local exp = math.exp

local NEGLIGIBLE_EXPONENT = 230

local kernels = {}

function kernels.linear(data)
  return data.dots
end

function kernels.polynomial(data)
  return function(x)
    local values = data.dots(x)
    for center = 1, #values do
      values[center] = (data.gamma * values[center] + data.offset) ^ data.degree
    end
    return values
  end
end

function kernels.rbf(data)
  local origin, squares, gamma = data.origin, data.squares, data.gamma
  return function(x)
    if origin then
      local cells = vector.dense(x)
      x = {}
      for column = 1, #cells do
        x[column] = cells[column] - origin[column]
      end
    end
    local values, own = data.dots(x), vector.squares(x.values or x)
    for center = 1, #values do
      local exponent = gamma * (own + squares[center] - 2 * values[center])
      values[center] = exponent <= 0 and 1.0 or exponent < NEGLIGIBLE_EXPONENT and exp(-exponent) or 0.0
    end
    return values
  end
end

return function(data)
  return kernels[data.name](data)
end
