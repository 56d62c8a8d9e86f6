-- Each item's position, by falling score.
local vector = require "pacile.runtime.math.vector"

return function()
  return function(g)
    local positions = {}
    for place, item in ipairs(vector.falling(g, 1)) do
      positions[item] = place
    end
    return positions
  end
end
