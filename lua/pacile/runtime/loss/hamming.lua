-- The decoders of an exported model follow src/core/loss, ties included. This is the Hamming loss's.
return function(costs)
  local positive, negative = costs.positive, costs.negative
  return function(g)
    local z = {}
    for label = 1, #positive do
      z[label] = positive[label] * g[2 * label] > negative[label] * g[2 * label + 1] and 1 or 0
    end
    return z
  end
end
