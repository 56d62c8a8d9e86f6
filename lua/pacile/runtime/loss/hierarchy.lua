-- The best label set that holds each member's parent.
local function from_root(parents)
  local order, placed = {}, { [0] = true }
  for start = 1, #parents do
    local path, label = {}, start
    while not placed[label] do
      path[#path + 1], label = label, parents[label]
    end
    for index = #path, 1, -1 do
      order[#order + 1], placed[path[index]] = path[index], true
    end
  end
  return order
end

return function(settings)
  local parents, order = settings.parents, from_root(settings.parents)
  return function(g)
    local total, z = { [0] = 0 }, {}
    for label = 1, #parents do
      total[label] = g[2 * label] - g[2 * label + 1]
    end
    for index = #order, 1, -1 do
      local label = order[index]
      total[parents[label]] = total[parents[label]] + math.max(total[label], 0)
    end
    for _, label in ipairs(order) do
      z[label] = total[label] > 0 and z[parents[label]] ~= 0 and 1 or 0
    end
    return z
  end
end
