-- Decoding for span F1, as src/core/chain/spans.c explains and does it.
local lattice = require "pacile.runtime.chain.lattice"

local BARS = { 0.45, 0.35, 0.25, 0.15, 0.05 }

local function offer(place, spelling, last, chance)
  if chance > place.chance then
    place.chance, place.last, place.spelling = chance, last, spelling
  end
end

local function follow(marginals, next_chance, spelling, position, place)
  local tag = spelling.first
  local open = marginals[position][tag]
  while open > place.chance do
    local more = position < #marginals
    local going_on = more and spelling.inside and open * next_chance(position + 1, tag, spelling.inside) or 0
    if not spelling.last then
      offer(place, spelling, position, open - going_on)
    elseif more then
      offer(place, spelling, position + 1, open * next_chance(position + 1, tag, spelling.last))
    end
    open, tag, position = going_on, spelling.inside, position + 1
  end
end

local function find_candidates(types, marginals, next_chance)
  local places, starts = {}, 0.0
  for position, chances in ipairs(marginals) do
    local place = { chance = BARS[#BARS], starts_before = starts }
    for _, spelling in ipairs(types) do
      if spelling.single then
        starts = starts + chances[spelling.single]
        offer(place, spelling, position, chances[spelling.single])
      end
      if spelling.first then
        starts = starts + chances[spelling.first]
        follow(marginals, next_chance, spelling, position, place)
      end
    end
    places[position], place.starts_through = place, starts
  end
  return places
end

---Where the spans start that clear the bar by most, and the F1 to expect of them.
local function choose(places, bar)
  local gains, taken, firsts, f1 = { [#places + 1] = 0.0 }, {}, {}, 0.0
  for position = #places, 1, -1 do
    local place = places[position]
    local with = place.last and place.chance - bar + gains[place.last + 1]
    taken[position] = with and with > gains[position + 1]
    gains[position] = taken[position] and with or gains[position + 1]
  end
  local position = 1
  while position <= #places do
    firsts[#firsts + 1] = taken[position] and position or nil
    position = (taken[position] and places[position].last or position) + 1
  end
  for _, first in ipairs(firsts) do
    local place = places[first]
    local others = places[#places].starts_through - (places[place.last].starts_through - place.starts_before)
    f1 = f1 + 2 * place.chance / (#firsts + 1 + others)
  end
  return firsts, f1
end

return function(grammar, marginals, next_chance)
  local path, places = {}, find_candidates(grammar.types, marginals, next_chance)
  for position = 1, #marginals do
    path[position] = grammar.outside
  end
  local chosen, best = {}, lattice.path_chance(marginals, next_chance, path)
  for _, bar in ipairs(BARS) do
    local firsts, f1 = choose(places, bar)
    if f1 > best then
      chosen, best = firsts, f1
    end
  end
  for _, first in ipairs(chosen) do
    local last, spelling = places[first].last, places[first].spelling
    path[first] = first == last and spelling.single or spelling.first
    for position = first + 1, last do
      path[position] = position == last and spelling.last or spelling.inside
    end
  end
  return path, 1 - best
end
