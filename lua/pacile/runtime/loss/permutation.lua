-- The ranking with the least expected footrule.
local assign = require "pacile.runtime.math.assignment"

local function position_costs(g, base, n)
  local cost, slope = { 0.0 }, 0.0
  for position = 1, n do
    slope = slope - g[base + position]
  end
  for position = 2, n do
    slope = slope + 2 * g[base + position - 1]
    cost[position] = cost[position - 1] + slope
  end
  return cost
end

return function(settings)
  local n = settings.items
  return function(g)
    local costs = {}
    for item = 1, n do
      costs[item] = position_costs(g, (item - 1) * n, n)
    end
    return assign(costs)
  end
end
