-- The decoders of the losses on items, for the library and for exports. `decode` gives the output with the most gain,
-- from the items in falling order of gain. `gain` is that output's.
local assign = require "pacile.runtime.math.assignment"

local decoders = { ndcg = {}, choice = {}, matching = {} }

function decoders.ndcg.decode(order)
  return order
end

function decoders.ndcg.gain(ranking, gains, _, settings)
  local sum = 0
  for rank = 1, math.min(settings.k, #ranking) do
    sum = sum + gains[ranking[rank]] * (math.log(2) / math.log(rank + 1))
  end
  return sum
end

function decoders.choice.decode(order)
  return order[1]
end

function decoders.choice.gain(place, gains)
  return gains[place]
end

-- Numbers the members of a list as their pairs first come, so that no tie falls by their places.
local function renumbered(members, order)
  local numbers, originals = {}, {}
  for _, place in ipairs(order) do
    if not numbers[members[place]] then
      originals[#originals + 1] = members[place]
      numbers[members[place]] = #originals
    end
  end
  return numbers, originals
end

-- As many pairs as the lists allow. A pair that is not among the items costs more than any others can make up for.
function decoders.matching.decode(order, gains, items)
  local rows, lefts = renumbered(items.left, order)
  local columns, rights = renumbered(items.right, order)
  local best, size, costs, partners = gains[order[1]], math.max(#lefts, #rights), {}, {}
  local absent = best > gains[order[#order]] and 2 * size * (best - gains[order[#order]]) or 1
  for row = 1, size do
    costs[row] = {}
    for column = 1, size do
      costs[row][column] = (row > #lefts or column > #rights) and 0 or absent
    end
  end
  for place, gain in ipairs(gains) do
    costs[rows[items.left[place]]][columns[items.right[place]]] = best - gain
  end
  local assigned = assign(costs)
  for left = 1, #lefts do
    local row = rows[left]
    partners[left] = costs[row][assigned[row]] < absent and rights[assigned[row]] or 0
  end
  return partners
end

function decoders.matching.gain(partners, gains, items)
  local sum = 0
  for place, gain in ipairs(gains) do
    sum = sum + (partners[items.left[place]] == items.right[place] and gain or 0)
  end
  return sum
end

return decoders
