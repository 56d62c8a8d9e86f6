-- Trees, ranks, and the blend that uses them.
local generate = require "tests.support.generate"
local pacile = require "pacile"

local labelled = generate.labelled(40, 4, 3)

return {
  { name = "boosted trees", data = labelled, learner = "trees", settings = { rounds = 3, leaves = 4 } },
  {
    name = "a forest on ranks",
    data = labelled,
    learner = "forest",
    settings = { trees = 4, features = { pacile.features.rank {} } },
  },
  { name = "auto on labels", data = labelled, learner = "auto", settings = {} },
}
