-- Minus the expected loss of a ranking, −⟨ψ(z), g⟩, as embed_output in ndcg.c and permutation.c has it.
local function ndcg(data, scores, positions)
  local sum = -scores[1]
  for item, position in ipairs(positions) do
    sum = sum + data.discounts[position] * scores[1 + item]
  end
  return sum
end

local function footrule(_, scores, positions)
  local items, sum = #positions, 0.0
  local largest = math.floor(items * items / 2)
  for item, position in ipairs(positions) do
    for other = 1, items do
      sum = sum - math.abs(position - other) / largest * scores[(item - 1) * items + other]
    end
  end
  return sum
end

return function(data)
  local confidence = data.discounts and ndcg or footrule
  return function(scores, positions)
    return confidence(data, scores, positions)
  end
end
