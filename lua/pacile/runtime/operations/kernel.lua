-- A kernel's value between a row and each center, in an exported model.
local vector = require "pacile.runtime.math.vector"

local exp, max = math.exp, math.max

local NEGLIGIBLE_EXPONENT = 230

local function polynomial(data)
  return function(x, kept)
    local values = data.dots(x, kept)
    for center = 1, #values do
      values[center] = (data.gamma * values[center] + data.offset) ^ data.degree
    end
    return values
  end
end

local function rbf(data)
  local squares, gamma = data.squares, data.gamma
  return function(x, kept)
    local values, own = data.dots(x, kept), vector.squares(x.values or x)
    for center = 1, #values do
      local exponent = gamma * (own + squares[center] - 2 * values[center])
      values[center] = exponent < NEGLIGIBLE_EXPONENT and exp(-max(exponent, 0)) or 0.0
    end
    return values
  end
end

return function(data)
  return (data.squares and rbf or polynomial)(data)
end
