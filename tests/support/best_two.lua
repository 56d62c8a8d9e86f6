-- A structure in plain Lua. It picks the two cheapest items, and loses the share of them that have the grade 0.
return {
  embed = function(grades)
    local costs = {}
    for place, grade in ipairs(grades) do
      costs[place] = grade == 0 and 0.5 or 0
    end
    return costs
  end,
  decode = function(costs)
    local places = {}
    for place = 1, #costs do
      places[place] = place
    end
    table.sort(places, function(a, b) return costs[a] < costs[b] or costs[a] == costs[b] and a < b end)
    return { places[1], places[2] }
  end,
  value = function(places, grades)
    return (grades[places[1]] == 0 and 0.5 or 0) + (grades[places[2] or 0] == 0 and 0.5 or 0)
  end,
  confidence = function(places, costs)
    return -costs[places[1]] - (costs[places[2] or 0] or 0)
  end,
}
