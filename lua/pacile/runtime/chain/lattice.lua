-- Forward-backward, with the sums and products of src/core/chain/lattice.c in their order, and so with its bits.
local lattice = {}

local WEIGHT_LIMIT, WIDEST_GAP = 32, 256

local function exp(value)
  local r = value * (1 / 1024)
  local square = r * r
  local power = (1 + r) + square * ((0.5 + r * (1 / 6)) + square * ((1 / 24 + r * (1 / 120)) + square * (1 / 720)))
  for _ = 1, 10 do
    power = power * power
  end
  return power
end

---@param flat number[] the transitions, row by row
---@param tags integer
function lattice.graph(flat, tags)
  local graph = { transitions = {}, factors = {}, reversed = {} }
  for from = 1, tags do
    graph.transitions[from], graph.factors[from] = {}, {}
    for to = 1, tags do
      local weight = math.max(-WEIGHT_LIMIT, math.min(flat[(from - 1) * tags + to], WEIGHT_LIMIT))
      graph.reversed[to] = graph.reversed[to] or {}
      graph.transitions[from][to], graph.factors[from][to], graph.reversed[to][from] = weight, exp(weight), exp(weight)
    end
  end
  return graph
end

local function filled(count, value)
  local list = {}
  for place = 1, count do
    list[place] = value
  end
  return list
end

---The sum of factors[i] times rows[i], over the i at which `chosen` is not zero.
local function combine(factors, chosen, rows)
  local tags = #factors
  local sums = filled(tags, 0.0)
  for from = 1, tags do
    local factor, row = factors[from], rows[from]
    for to = 1, chosen[from] ~= 0 and tags or 0 do
      sums[to] = sums[to] + factor * row[to]
    end
  end
  return sums
end

local function potentials_of(scores)
  local best, potentials = scores[1], {}
  for _, score in ipairs(scores) do
    best = math.max(best, score)
  end
  for tag, score in ipairs(scores) do
    potentials[tag] = exp(math.max(score - best, -WIDEST_GAP))
  end
  return potentials
end

local function go_forward(graph, scores)
  local forward, ahead, tags = {}, {}, #scores[1]
  for position, own in ipairs(scores) do
    local before, potentials, lanes = forward[position - 1], potentials_of(own), { 0.0, 0.0, 0.0, 0.0 }
    local row = before and combine(before, before, graph.factors) or filled(tags, 1.0)
    for tag = 1, tags do
      local lane = (tag - 1) % 4 + 1
      row[tag] = row[tag] * potentials[tag]
      lanes[lane] = lanes[lane] + row[tag]
    end
    local scale = 1 / ((lanes[1] + lanes[2]) + (lanes[3] + lanes[4]))
    for tag = 1, tags do
      row[tag], potentials[tag] = row[tag] * scale, potentials[tag] * scale
    end
    forward[position], ahead[position] = row, potentials
  end
  return forward, ahead
end

---@return number[][] marginals
---@return fun(position: integer, from: integer, to: integer): number chance of a tag, given the one before
function lattice.of(graph, scores)
  local marginals, ahead = go_forward(graph, scores)
  local backward, tags = {}, #scores[1]
  for position = #scores, 1, -1 do
    local after, own, potentials = ahead[position + 1], marginals[position], ahead[position]
    local row = after and combine(after, marginals[position + 1], graph.reversed) or filled(tags, 1.0)
    for tag = 1, tags do
      potentials[tag], own[tag] = potentials[tag] * row[tag], own[tag] * row[tag]
    end
    backward[position] = row
  end
  return marginals, function(position, from, to)
    return graph.factors[from][to] * ahead[position][to] / backward[position - 1][from]
  end
end

function lattice.path_chance(marginals, next_chance, path)
  local chance = marginals[1][path[1]]
  for position = 2, #path do
    chance = chance * next_chance(position, path[position - 1], path[position])
  end
  return chance
end

return lattice
