-- A row's items from the highest score to the lowest. Files are often sorted by the answer, so equal scores are
-- ordered by what the items hold, and only identical items by their places.

---What a scorer knows of one row.
---@class pacile.PartScores
---@field gains number[] for each part, by how much choosing it is expected to lower the loss
---@field items pacile.ItemRow
---@field content fun(place: integer): number[], string[]? an item's features and texts

local function is_before(a, b)
  for place = 1, math.min(#a, #b) do
    if a:byte(place) ~= b:byte(place) then
      return a:byte(place) < b:byte(place)
    end
  end
  return #a < #b
end

-- Gives nil for identical items. A missing cell comes last.
local function precedes(a, b)
  for column, cell in ipairs(a[1]) do
    local other = b[1][column]
    if cell ~= other and (cell == cell or other == other) then
      return other ~= other or cell < other
    end
  end
  for column, text in ipairs(a[2] or {}) do
    if text ~= b[2][column] then
      return is_before(text, b[2][column])
    end
  end
  return nil
end

local function sort_tied(places, scores)
  local contents = {}
  for _, place in ipairs(places) do
    contents[place] = { scores.content(place) }
  end
  table.sort(places, function(a, b)
    local is_first = precedes(contents[a], contents[b])
    return is_first or is_first == nil and a < b
  end)
  return places
end

---@param scores pacile.PartScores
---@return integer[] places
return function(scores)
  -- Plain numbers sort several times as fast as places with a comparison.
  local gains, distinct, firsts, tied, order = scores.gains, {}, {}, {}, {}
  for place = 1, #gains do
    local gain = gains[place] + 0.0
    if firsts[gain] then
      tied[gain] = tied[gain] or { firsts[gain] }
      table.insert(tied[gain], place)
    else
      firsts[gain], distinct[#distinct + 1] = place, gain
    end
  end
  table.sort(distinct)
  for index = #distinct, 1, -1 do
    local places = tied[distinct[index]] and sort_tied(tied[distinct[index]], scores)
    for rank = 1, places and #places or 1 do
      order[#order + 1] = places and places[rank] or firsts[distinct[index]]
    end
  end
  return order
end
