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
  -- Four outputs go together, so the last feature's may reach past its end.
  bytes = bytes .. "   "
  return function(x, kept)
    local columns, values = vector.entries(x)
    local count, starts, factors, sums = #columns, kept.starts or {}, kept.factors or {}, kept.sums or {}
    kept.starts, kept.factors, kept.sums = starts, factors, sums
    for index = 1, count do
      local start = (columns[index] - 1) * (outputs + 1) + 1
      starts[index], factors[index] = start, values[index] * halves[byte(bytes, start)]
    end
    for output = 1, outputs, 4 do
      local first, second, third, fourth = 0.0, 0.0, 0.0, 0.0
      for index = 1, count do
        local at, factor = starts[index] + output, factors[index]
        local a, b, c, d = byte(bytes, at, at + 3)
        first, second = first + factor * levels[a], second + factor * levels[b]
        third, fourth = third + factor * levels[c], fourth + factor * levels[d]
      end
      sums[output], sums[output + 1], sums[output + 2], sums[output + 3] = first, second, third, fourth
    end
    for output = 1, outputs do
      kept[output] = sums[output] * units[output] + intercept[output]
    end
    return kept
  end
end
