-- Calls each function that ranks items or parses.
local core = require "pacile.core"
local item_rows = require "tests.support.item_rows"
local pacile = require "pacile"
local treebank = require "tests.support.treebank"

return function()
  local items, y = item_rows.graded(4, 1)
  pacile.learner.lambdamart({ rounds = 2, least_rows = 1 }):fit({ items = items, y = y }):answer(items[1])
  local trees = treebank.data(2, 1)
  pacile.learner.parser({ passes = 1 }):fit(trees):answer(trees.tokens[1])
  core.parser.tree { { 0.5, 0, 0.5 }, { 0.2, 0.8, 0 } }
  core.parser.heads(core.parser.trainer(0), { { 1, 2, 3 }, { 4, 5, 6 } })
end
