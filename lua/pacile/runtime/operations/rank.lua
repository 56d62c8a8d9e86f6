-- Ranks in an exported model, as in src/core/ranks.c.
local first_not_below = require "pacile.runtime.math.bisect"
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

  return function(x, kept)
    local columns, values, row, ranks = vector.like(step.keeps_zeros and x or vector.dense(x), kept)
    for index = 1, #values do
      ranks[index] = rank_of(columns and columns[index] or index, values[index])
    end
    return row
  end
end
