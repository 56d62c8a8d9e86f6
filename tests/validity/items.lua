-- Rows of items. Samples list each row's items from the best to the worst, as files often do, and the truth is measured
-- with them the other way round. Items that tie, or that count as trials of their own, would flatter the model.
local item_rows = require "tests.support.item_rows"
local pacile = require "pacile"
local treebank = require "tests.support.treebank"

local items = {}

local POPULATION, SAMPLE, DELTA = 200, 40, 0.05

local function coarse(signal, rng)
  return { (signal + rng:uniform()) // 1 }
end

local function sorted(lists, grades, sign)
  local all, y = {}, {}
  for row, own in ipairs(grades) do
    local order = pacile.rng(row):permutation(#own)
    table.sort(order, function(a, b) return sign * own[a] > sign * own[b] end)
    all[row], y[row] = {}, {}
    for rank, place in ipairs(order) do
      all[row][rank], y[row][rank] = lists[row][place], own[place]
    end
  end
  return pacile.data.new { items = all, y = y }
end

-- Only what users get is measured, so the truth owes nothing to the library's own treatment of ties.
local function plainly(model)
  return { risk = function(_, data)
    local sum = 0
    for row, output in ipairs(model:predict(data)) do
      sum = sum + model.loss:value(output, data.y[row])
    end
    return sum / data:size()
  end }
end

items.holdout = {
  name = "holdout, ridge on parts",
  run = function(sample, problem, seed)
    local learner = pacile.learner.ridge { loss = problem.loss, lambda = 0.1 }
    local model, certificate = pacile.certify(sample, { learner = learner, delta = DELTA, seed = seed,
      copies = "independent" })
    return plainly(model), certificate
  end,
}

local function case(name, loss, source, everyone)
  local function draw(rng)
    local rows = {}
    for index = 1, SAMPLE do
      rows[index] = rng:integer(1, POPULATION)
    end
    return source:select(rows)
  end
  return { method = items.holdout, problem = { name = ("%s, m = %d"):format(name, SAMPLE), loss = loss, m = SAMPLE,
    population = everyone or source, draw = draw } }
end

local lists, grades = item_rows.graded(POPULATION, 31, coarse)
local best_first, worst_first = sorted(lists, grades, 1), sorted(lists, grades, -1)
local single, pairs_of, partners = { items = {}, y = {} }, item_rows.paired(POPULATION, 32)
for row, own in ipairs(item_rows.graded(POPULATION, 33)) do
  single.items[row], single.y[row] = { own[1] }, { own[1][1] > 0.4 and 1 or 0 }
end

local listed = case("items sorted by grade, coverage", pacile.loss.choice {}, best_first, worst_first)
listed.method = {
  name = "short lists",
  run = function(sample, problem, seed)
    return pacile.certify(sample, { learner = pacile.learner.ridge { loss = problem.loss, lambda = 0.1 }, seed = seed,
      goal = { coverage = 0.6 }, copies = "independent" })
  end,
}
function listed.problem.fails(model, certificate)
  local covered = 0
  for row, places in ipairs(model:predict(worst_first)) do
    local y, holds = worst_first.y[row], false
    for _, place in ipairs(places) do
      holds = holds or y[place] == math.max(1, table.unpack(y))
    end
    covered = covered + (holds and 1 or 0)
  end
  return covered / POPULATION < certificate.goal.supported
end

local parsed = case("dependency trees", nil, treebank.data(POPULATION, 34, 0.3))
parsed.method = {
  name = "holdout, parser",
  run = function(sample, _, seed)
    return pacile.certify(sample, { learner = pacile.learner.parser { passes = 1 }, delta = DELTA, seed = seed })
  end,
}

items.cases = {
  listed,
  parsed,
  case("items sorted by grade, NDCG", pacile.loss.ndcg { k = 3 }, best_first, worst_first),
  case("items sorted by grade, choice", pacile.loss.choice {}, best_first, worst_first),
  case("items sorted by grade, own structure", item_rows.best_two(), best_first, worst_first),
  case("rows of one item, choice", pacile.loss.choice {}, pacile.data.new(single)),
  case("matchings", pacile.loss.matching {}, pacile.data.new { items = pairs_of, y = partners }),
}

return items
