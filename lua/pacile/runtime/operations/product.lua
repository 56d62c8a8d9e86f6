-- W x + b in an exported model. W is stored output by output, or input by input: whole, or only where it is not zero.
local vector = require "pacile.runtime.math.vector"

local function add_by_output(data, sums, x)
  local weights, cells = data.weights, vector.dense(x)
  for output = 1, #sums do
    local sum, base = 0.0, (output - 1) * #cells
    for column = 1, #cells do
      sum = sum + cells[column] * weights[base + column]
    end
    sums[output] = sums[output] + sum
  end
end

local function add_sparse(data, sums, x)
  local starts, places, weights, columns, values = data.starts, data.places, data.weights, x.columns, x.values or x
  for index = 1, #values do
    local column, value = columns and columns[index] or index, values[index]
    for at = starts[column], value ~= 0 and starts[column + 1] - 1 or 0 do
      sums[places[at]] = sums[places[at]] + value * weights[at]
    end
  end
end

-- Four inputs go together, which saves three in four of the sums' loads and stores.
local function add_by_input(data, sums, x)
  local weights, outputs, columns, values = data.weights, #sums, vector.entries(x)
  for index = 1, #columns, 4 do
    local a, b, c, d = values[index], values[index + 1] or 0, values[index + 2] or 0, values[index + 3] or 0
    local at_a, at_b, at_c, at_d = (columns[index] - 1) * outputs, ((columns[index + 1] or 1) - 1) * outputs,
      ((columns[index + 2] or 1) - 1) * outputs, ((columns[index + 3] or 1) - 1) * outputs
    for output = 1, outputs do
      sums[output] = sums[output] + (a * weights[at_a + output] + b * weights[at_b + output])
        + (c * weights[at_c + output] + d * weights[at_d + output])
    end
  end
end

return function(data)
  local add, intercept = data.starts and add_sparse or data.by_output and add_by_output or add_by_input, data.intercept
  return function(x, kept)
    local sums = kept or {}
    for output = 1, #intercept do
      sums[output] = intercept[output] + 0.0
    end
    add(data, sums, x)
    return sums
  end
end
