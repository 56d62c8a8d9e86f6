-- The first label set with the highest score: of those listed, or of all in the order of binary numbers.
local vector = require "pacile.runtime.math.vector"

return function(settings)
  local listed = settings.outputs
  return function(g)
    if listed ~= "all" then
      return listed[vector.first_largest(g, #listed)]
    end
    local z, number = {}, vector.first_largest(g) - 1
    for label = 1, settings.labels do
      z[label] = math.floor(number / 2 ^ (settings.labels - label)) % 2
    end
    return z
  end
end
