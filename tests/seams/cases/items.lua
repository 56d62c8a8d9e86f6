-- Rows of items, in each form that they can have and under each loss.
local item_rows = require "tests.support.item_rows"
local pacile = require "pacile"

local function case(name, learner, settings, items, y)
  return { name = name, data = pacile.data.new { items = items, y = y }, learner = learner, settings = settings,
    row = function(row)
      return items[row]
    end }
end

local function named(signal, rng)
  return { signal = rng:uniform() < 0.9 and signal or nil, kind = ({ "a", "b", "c" })[rng:integer(1, 3)] }
end

local function worded(signal, rng)
  return (signal > 0.5 and "a good reply " or "a poor reply ") .. rng:integer(1, 4)
end

local own = case("a structure of one's own", "ridge", { loss = item_rows.best_two() }, item_rows.graded(30, 5))
own.given, own.use = { loss = item_rows.best_two() }, "tests/support/best_two.lua"

local abstaining = case("a choice that abstains", nil, nil, item_rows.graded(150, 6))
function abstaining.make()
  local learner = pacile.learner.ridge { loss = pacile.loss.choice {} }
  return (pacile.certify(abstaining.data, { learner = learner, goal = { error = 0.2 } }))
end

local listing = case("a short list", nil, nil, item_rows.graded(150, 7))
function listing.make()
  local learner = pacile.learner.ridge { loss = pacile.loss.choice {} }
  return (pacile.certify(listing.data, { learner = learner, goal = { coverage = 0.75 } }))
end

return {
  listing,
  case("a ranking by LambdaMART", "lambdamart", { rounds = 5 }, item_rows.graded(30, 1)),
  case("a choice among named items", "ridge", { loss = pacile.loss.choice {} }, item_rows.graded(30, 2, named)),
  case("a ranking of texts", "auto", {}, item_rows.graded(20, 3, worded)),
  case("a matching", "ridge", {}, item_rows.paired(30, 4)),
  own,
  abstaining,
}
