-- A structure of your own: pack a bag with goods whose weights are known, and whose worth must be guessed.
local pacile = require "pacile"

local CAPACITY = 10

-- The cheapest set of goods that fits, by dynamic programming. A good's first feature is its weight.
local function pack(costs, goods)
  local best = {}
  for room = 0, CAPACITY do
    best[room] = { cost = 0, packed = {} }
  end
  for place, good in ipairs(goods) do
    for room = CAPACITY, math.tointeger(good[1]), -1 do
      local rest = best[room - good[1]]
      if rest.cost + costs[place] < best[room].cost then
        best[room] = { cost = rest.cost + costs[place], packed = { place, table.unpack(rest.packed) } }
      end
    end
  end
  return best[CAPACITY].packed
end

-- An answer is each good's share of the whole worth, and the loss is the share that is left behind.
local loss = pacile.loss.structure {
  name = "knapsack",
  embed = function(shares) return (-pacile.matrix.new { shares }):row(1) end,
  decode = pack,
  value = function(packed, shares)
    local left = 1
    for _, place in ipairs(packed) do left = left - shares[place] end
    return math.max(left, 0)
  end,
}

local rng, items, y = pacile.rng(1), {}, {}
for row = 1, 300 do
  local goods, worth = {}, {}
  for place = 1, rng:integer(3, 8) do
    goods[place] = { rng:integer(1, 6), rng:uniform() }
    worth[place] = goods[place][2] ^ 2 + 0.2 * rng:uniform()
  end
  worth = pacile.matrix.new { worth }
  items[row], y[row] = goods, (worth / worth:sum()):row(1)
end

local model, certificate = pacile.certify(pacile.data.new { items = items, y = y }, { loss = loss })
print(certificate)
print("packs", table.unpack(model:answer { { 6, 0.9 }, { 5, 0.2 }, { 4, 0.7 } }))
