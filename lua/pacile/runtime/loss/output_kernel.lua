-- The first candidate whose features are nearest to the scores.
local vector = require "pacile.runtime.math.vector"

return function(data)
  return function(g)
    return data.candidates[vector.first_largest(vector.round(data.nearness(g)))]
  end
end
