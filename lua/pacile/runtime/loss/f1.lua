-- The label set with the highest expected F1. After two scores, g has a block for each size of the true set.
-- Blocks of zeros at its end may be left out.
local vector = require "pacile.runtime.math.vector"

-- The sizes whose blocks are not all zero, and the sum of each one's positive scores.
local function live_blocks(g, labels)
  local sizes, positive = {}, {}
  for size = 1, math.floor((#g - 2) / labels) do
    local base, sum, is_live = 2 + (size - 1) * labels, 0.0, false
    for at = base + 1, base + labels do
      sum, is_live = g[at] > 0 and sum + g[at] or sum, is_live or g[at] ~= 0
    end
    if is_live then
      sizes[#sizes + 1], positive[#sizes + 1] = size, sum
    end
  end
  return sizes, positive
end

-- What each label adds to a set of k.
local function gains_of(g, labels, sizes, k)
  local gains = {}
  for label = 1, labels do
    local gain = 0.0
    for _, size in ipairs(sizes) do
      gain = gain + 2 / (size + k) * g[2 + (size - 1) * labels + label]
    end
    gains[label] = gain
  end
  return gains
end

return function(settings)
  local labels = settings.labels
  return function(g)
    local sizes, positive = live_blocks(g, labels)
    local best, z = g[2], {}
    for label = 1, labels do
      z[label] = 0
    end
    for k = 1, labels do
      local ceiling, expected = 0.0, 0.0
      for index, size in ipairs(sizes) do
        ceiling = ceiling + 2 / (size + k) * positive[index]
      end
      if ceiling <= best then
        break
      end
      local gains = gains_of(g, labels, sizes, k)
      local order = vector.falling(gains, 0)
      for place = 1, k do
        expected = expected + gains[order[place]]
      end
      if expected > best then
        best = expected
        for place, label in ipairs(order) do
          z[label] = place <= k and 1 or 0
        end
      end
    end
    return z
  end
end
