-- The items whose scores reach a threshold or are the highest, best first.
local order = require "pacile.runtime.items.order"

---@param scores pacile.PartScores
---@param threshold number
---@return integer[] places
local function shortlist(scores, threshold)
  local places, gains = order(scores), scores.gains
  for rank = #places, 2, -1 do
    if gains[places[rank]] < math.min(threshold, gains[places[1]]) then
      places[rank] = nil
    end
  end
  return places
end

return function()
  return shortlist
end
