-- The step of rank.lua in an exported model, as in src/core/ranks.c.
local first_not_below = require "pacile.runtime.features.bisect"
local vector = require "pacile.runtime.math.vector"

return function(step)
  local knots, starts = step.knots, { 1 }
  local to_ranks = math.floor(#knots / 2)
  for column, count in ipairs(step.counts) do
    starts[column + 1] = starts[column] + math.floor(count)
  end

  local function rank_of(column, value)
    local first, last = starts[column], starts[column + 1] - 1
    local above = first_not_below(knots, first, last, value)
    if above == first or above > last or knots[above] == value then
      return knots[to_ranks + math.min(above, last)]
    end
    local low, from = knots[above - 1] / 2, knots[to_ranks + above - 1]
    local gap = knots[above] / 2 - low
    return from + (gap > 0 and (value / 2 - low) / gap * (knots[to_ranks + above] - from) or 0)
  end

  return function(x)
    x = step.keeps_zeros and x or vector.dense(x)
    local columns, values, ranks = x.columns, x.values or x, {}
    for index = 1, #values do
      ranks[index] = rank_of(columns and columns[index] or index, values[index])
    end
    return columns and { width = x.width, columns = columns, values = ranks } or ranks
  end
end
