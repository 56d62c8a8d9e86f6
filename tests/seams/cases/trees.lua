-- Trees, ranks, and the blend that uses them.
local generate = require "tests.support.generate"
local pacile = require "pacile"

local labelled = generate.labelled(40, 4, 3)

local prices = {}
for row, cells in ipairs(labelled.x:to_table()) do
  prices[row] = cells[1] > 0.8 and 50 + row or cells[2] > 0 and 2 or 1
end
local priced = pacile.data.new { x = labelled.x, y = prices, quantity_names = { "price" } }

return {
  { name = "auto on skewed quantities", data = priced, learner = "auto", settings = {} },
  { name = "boosted trees", data = labelled, learner = "trees", settings = { rounds = 3, leaves = 4 } },
  {
    name = "a forest on ranks",
    data = labelled,
    learner = "forest",
    settings = { trees = 4, features = { pacile.features.rank {} } },
  },
  { name = "auto on labels", data = labelled, learner = "auto", settings = {} },
}
