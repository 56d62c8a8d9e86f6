-- Parsers, with labels and without, and one that abstains.
local pacile = require "pacile"
local treebank = require "tests.support.treebank"

local function case(name, data, learner, settings)
  return { name = name, data = data, learner = learner, settings = settings, row = function(row)
    return data.tokens[row]
  end }
end

local tokens, trees = treebank.lists(20, 2)
for row, tree in ipairs(trees) do
  tokens[row].columns, tree.labels = nil, nil
end

local abstaining = case("a parser that abstains", treebank.data(100, 3, 0.3))
function abstaining.make()
  local learner = pacile.learner.parser { passes = 2 }
  return (pacile.certify(abstaining.data, { learner = learner, goal = { error = 0.12 } }))
end

return {
  case("a parser", treebank.data(20, 1, 0.2), "parser", { passes = 2 }),
  case("a parser of bare words", pacile.data.new { tokens = tokens, trees = trees }, "parser", { passes = 2 }),
  abstaining,
}
