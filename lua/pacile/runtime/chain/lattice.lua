-- Forward-backward, with the sums and products of src/core/chain/lattice.c in their order, and so with its bits.
local lattice = {}

local WEIGHT_LIMIT, WIDEST_GAP = 32, 256

local max = math.max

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
      local weight = max(-WEIGHT_LIMIT, math.min(flat[(from - 1) * tags + to], WEIGHT_LIMIT))
      graph.reversed[to] = graph.reversed[to] or {}
      graph.transitions[from][to], graph.factors[from][to], graph.reversed[to][from] = weight, exp(weight), exp(weight)
    end
  end
  return graph
end

---Writes the dot product of the values with each of the rows. Four sums go together, and stay in registers.
local function multiply(rows, values, sums)
  local tags = #rows
  for tag = 1, tags, 4 do
    local a, b, c, d = rows[tag], rows[tag + 1] or values, rows[tag + 2] or values, rows[tag + 3] or values
    local first, second, third, fourth = 0.0, 0.0, 0.0, 0.0
    for other = 1, tags do
      local value = values[other]
      first, second = first + value * a[other], second + value * b[other]
      third, fourth = third + value * c[other], fourth + value * d[other]
    end
    sums[tag], sums[tag + 1], sums[tag + 2], sums[tag + 3] = first, second, third, fourth
  end
  sums[tags + 1], sums[tags + 2], sums[tags + 3] = nil, nil, nil
  return sums
end

local function ones(count, row)
  for place = 1, count do
    row[place] = 1.0
  end
  return row
end

local function potentials_of(scores, potentials)
  local best = scores[1]
  for tag = 2, #scores do
    best = max(best, scores[tag])
  end
  for tag = 1, #scores do
    potentials[tag] = exp(max(scores[tag] - best, -WIDEST_GAP))
  end
  return potentials
end

local function sum_in_lanes(row)
  local first, second, third, fourth = 0.0, 0.0, 0.0, 0.0
  for tag = 1, #row, 4 do
    first, second = first + row[tag], second + (row[tag + 1] or 0.0)
    third, fourth = third + (row[tag + 2] or 0.0), fourth + (row[tag + 3] or 0.0)
  end
  return (first + second) + (third + fourth)
end

local function go_forward(graph, scores, new_row)
  local forward, ahead, tags = {}, {}, #scores[1]
  for position, own in ipairs(scores) do
    local before, potentials = forward[position - 1], potentials_of(own, new_row())
    local row = before and multiply(graph.reversed, before, new_row()) or ones(tags, new_row())
    for tag = 1, tags do
      row[tag] = row[tag] * potentials[tag]
    end
    local scale = 1 / sum_in_lanes(row)
    for tag = 1, tags do
      row[tag], potentials[tag] = row[tag] * scale, potentials[tag] * scale
    end
    forward[position], ahead[position] = row, potentials
  end
  return forward, ahead
end

---@param new_row fun(): number[] gives a table to write a number for each tag in
---@return number[][] marginals
---@return fun(position: integer, from: integer, to: integer): number chance of a tag, given the one before
function lattice.of(graph, scores, new_row)
  local marginals, ahead = go_forward(graph, scores, new_row)
  local backward, tags = {}, #scores[1]
  for position = #scores, 1, -1 do
    local after, own, potentials = ahead[position + 1], marginals[position], ahead[position]
    local row = after and multiply(graph.factors, after, new_row()) or ones(tags, new_row())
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
