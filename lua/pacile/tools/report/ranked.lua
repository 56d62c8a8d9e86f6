-- The first few of a list, by a score. Equal scores keep their order.

---@generic T
---@param list T[] of tables
---@param count integer
---@param score fun(item: T): number
---@return T[] the highest first
return function(list, count, score)
  local order, scores, best = {}, {}, {}
  for place, item in ipairs(list) do
    order[place], scores[place] = place, score(item)
  end
  table.sort(order, function(a, b)
    return scores[a] > scores[b] or scores[a] == scores[b] and a < b
  end)
  for place = 1, math.min(count, #list) do
    best[place] = list[order[place]]
  end
  return best
end
