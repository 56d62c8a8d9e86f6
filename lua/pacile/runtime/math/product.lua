-- W x + b in an exported model. W is stored input by input: whole, or only where it is not zero.
local vector = require "pacile.runtime.math.vector"

local function add_sparse(data, sums, columns, values)
  local starts, places, weights = data.starts, data.places, data.weights
  for index = 1, #columns do
    local column, value = columns[index], values[index]
    for at = starts[column], starts[column + 1] - 1 do
      sums[places[at]] = sums[places[at]] + value * weights[at]
    end
  end
end

-- The longer loop goes inside.
local function add_dense(data, sums, columns, values)
  local weights, outputs, count = data.weights, #sums, #columns
  if outputs <= count then
    for output = 1, outputs do
      local sum, base = 0.0, output - outputs
      for index = 1, count do
        sum = sum + values[index] * weights[base + columns[index] * outputs]
      end
      sums[output] = sum
    end
    return
  end
  for index = 1, count do
    local base, value = (columns[index] - 1) * outputs, values[index]
    for output = 1, outputs do
      sums[output] = sums[output] + value * weights[base + output]
    end
  end
end

return function(data)
  local add, intercept = data.starts and add_sparse or add_dense, data.intercept
  return function(x)
    local sums = {}
    for output = 1, #intercept do
      sums[output] = 0.0
    end
    local columns, values = vector.entries(x)
    add(data, sums, columns, values)
    for output = 1, #intercept do
      sums[output] = sums[output] + intercept[output]
    end
    return sums
  end
end
