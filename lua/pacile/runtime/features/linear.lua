-- The steps of linear.lua in an exported model.
local links = require "pacile.runtime.math.link"
local vector = require "pacile.runtime.math.vector"

local byte = string.byte

---The bytes have `rotation` added, which makes most of them printable.
local function packed_scores(step)
  local bytes, units, intercept, levels, halves = step.bytes, step.units, step.intercept, {}, {}
  for plain = 0, 255 do
    local rotated = (plain + step.rotation) % 256
    levels[rotated], halves[rotated] = plain < 128 and plain or plain - 256, 0.5 ^ plain
  end
  return function(x)
    local columns, values = vector.entries(x)
    local outputs, sums = #units, {}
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

return function(step)
  local scores_of, link = step.product or packed_scores(step), links[step.link]
  return function(x)
    return link(scores_of(x))
  end
end
