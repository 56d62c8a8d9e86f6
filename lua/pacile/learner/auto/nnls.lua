-- Non-negative least squares for a handful of columns: minimise wᵀGw − 2 bᵀw over w ≥ 0, by coordinate descent.
local MOST_SWEEPS, TOLERANCE = 2000, 1e-7

---@param gram number[][] G
---@param sides number[] b
---@param allowed integer[] the columns that may have a weight
---@return number[] weights
---@return number value the least that was found
return function(gram, sides, allowed)
  local weights, slopes = {}, {}
  for column, side in ipairs(sides) do
    weights[column], slopes[column] = 0, -side
  end
  for _ = 1, MOST_SWEEPS do
    local largest = 0
    for _, column in ipairs(allowed) do
      local row = gram[column]
      local change = row[column] > 0 and math.max(-weights[column], -slopes[column] / row[column]) or 0
      weights[column], largest = weights[column] + change, math.max(largest, math.abs(change))
      for _, other in ipairs(allowed) do
        slopes[other] = slopes[other] + change * row[other]
      end
    end
    if largest < TOLERANCE then
      break
    end
  end
  local value = 0
  for _, column in ipairs(allowed) do
    value = value + weights[column] * (slopes[column] - sides[column])
  end
  return weights, value
end
