-- Two ways to learn a ranking: from each item's relevance, and from complete rankings.
local pacile = require "pacile"

local items = { "soup", "salad", "curry", "sorbet" }
local rng = pacile.rng(1)

-- Appetite for each dish depends on the temperature and the hour, both scaled to [-1, 1].
local x, relevances, rankings = {}, {}, {}
for row = 1, 1000 do
  local heat, hour = 2 * rng:uniform() - 1, 2 * rng:uniform() - 1
  local appetite = { -heat, heat / 2 - hour, hour - heat / 2, heat }
  x[row], relevances[row], rankings[row] = { heat, hour }, {}, {}
  for item = 1, #items do
    relevances[row][item] = math.exp(appetite[item] + 0.3 * rng:normal())
  end
  for item, own in ipairs(relevances[row]) do
    rankings[row][item] = 1
    for _, other in ipairs(relevances[row]) do
      rankings[row][item] = rankings[row][item] + (other > own and 1 or 0)
    end
  end
end

for _, task in ipairs {
  { loss = pacile.loss.ndcg { items = #items }, y = relevances },
  { loss = pacile.loss.permutation { items = #items }, y = rankings },
} do
  local model, certificate = pacile.certify({ x = x, y = task.y }, { loss = task.loss })
  print(certificate)

  -- A ranking gives each item's position.
  local menu = {}
  for item, position in ipairs(model:predict_one { 0.9, 0 }) do
    menu[position] = items[item]
  end
  print("On a hot day: " .. table.concat(menu, ", ") .. "\n")
end
