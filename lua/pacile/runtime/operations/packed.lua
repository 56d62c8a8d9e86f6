-- A product with weights of a byte each, in an exported model. The bytes have `rotation` added.
local vector = require "pacile.runtime.math.vector"

local byte = string.byte

return function(operation)
  local bytes, units, intercept, levels, halves = operation.bytes, operation.units, operation.intercept, {}, {}
  for plain = 0, 255 do
    local rotated = (plain + operation.rotation) % 256
    levels[rotated], halves[rotated] = plain < 128 and plain or plain - 256, 0.5 ^ plain
  end
  local outputs = #units
  return function(x, sums)
    local columns, values = vector.entries(x)
    for output = 1, outputs do
      sums[output] = 0.0
    end
    for index = 1, #columns do
      local start = (columns[index] - 1) * (outputs + 1) + 1
      local value = values[index] * halves[byte(bytes, start)]
      for output = 1, outputs do
        sums[output] = sums[output] + value * levels[byte(bytes, start + output)]
      end
    end
    for output = 1, outputs do
      sums[output] = sums[output] * units[output] + intercept[output]
    end
    return sums
  end
end
