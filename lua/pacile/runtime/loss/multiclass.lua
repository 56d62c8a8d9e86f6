-- The first class with the highest score, or with the least expected cost.
local vector = require "pacile.runtime.math.vector"

return function(settings)
  local costs = settings.costs
  if not costs then
    return vector.first_largest
  end
  return function(g)
    local gains = {}
    for predicted = 1, #g do
      local cost = 0.0
      for class = 1, #g do
        cost = cost + costs[class][predicted] * g[class]
      end
      gains[predicted] = -cost
    end
    return vector.first_largest(gains)
  end
end
