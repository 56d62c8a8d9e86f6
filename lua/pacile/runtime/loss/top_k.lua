-- The k labels with the highest scores.
local vector = require "pacile.runtime.math.vector"

return function(settings)
  return function(g)
    local z = {}
    for place, label in ipairs(vector.falling(g, 1)) do
      z[label] = place <= settings.k and 1 or 0
    end
    return z
  end
end
