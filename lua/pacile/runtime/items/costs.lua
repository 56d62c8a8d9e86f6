-- The costs that a user's own decoder gets. The library uses this too.
local vector = require "pacile.runtime.math.vector"

local costs = {}

-- Scores are rounded to about 2^-24 of the largest, so less than this share of it can only break ties.
local NUDGE = 2 ^ -27

---@param gains number[]
---@return number the most that may be added to all of them together, without changing more than how ties fall
function costs.nudge(gains)
  local largest = vector.largest_size(gains)
  return NUDGE * (largest > 0 and largest or 1)
end

---@param gains number[]
---@param order? integer[] in which ties are to fall
---@return number[]
function costs.of(gains, order)
  local list, step = {}, order and costs.nudge(gains) / (#order) ^ 2
  for place, gain in ipairs(gains) do
    list[place] = 0 - gain
  end
  for rank, place in ipairs(order or {}) do
    list[place] = list[place] + rank * step
  end
  return list
end

return costs
