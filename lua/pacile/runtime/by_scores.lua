-- The output that one row's given scores stand for: the top class, each item's position, or the top labels. The
-- earlier one wins a tie.
return function(form, scores, top)
  local order, output = {}, {}
  for item = 1, #scores do
    order[item] = item
  end
  table.sort(order, function(a, b)
    return scores[a] > scores[b] or scores[a] == scores[b] and a < b
  end)
  for position, item in ipairs(order) do
    output[item] = form == "ranking" and position or position <= (top or 1) and 1 or 0
  end
  return form == "class" and order[1] or output
end
