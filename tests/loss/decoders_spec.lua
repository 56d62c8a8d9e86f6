-- Ties, and sizes past the reach of brute force.
local cases = require "tests.support.loss_cases"
local expect = require "tests.support.expect"
local pacile = require "pacile"

local function whole_scores(rng, count, low, high)
  local scores = {}
  for index = 1, count do
    scores[index] = rng:integer(low, high)
  end
  return scores
end

local function decoded(loss, scores)
  local outputs = loss:decode(scores)
  if type(outputs) == "table" then
    return outputs[1]
  end
  local cells = outputs:row(1)
  for index, cell in ipairs(cells) do
    cells[index] = math.tointeger(cell)
  end
  return #cells == 1 and cells[1] or cells
end

local function cost(loss, output, scores)
  return loss:embed_output({ output }):dot { scores }
end

describe("a tie", function()
  -- The cases list their outputs in lexicographic order, and small whole scores tie often.
  local LAST_WINS = { top_k = true }
  local OWN_VALIDATOR = { f1 = true, ndcg = true, ["ndcg at 2"] = true }
  for _, case in ipairs(cases) do
    if case.loss.dimension and not OWN_VALIDATOR[case.name] then
      it(("of %s goes to the %s output"):format(case.name, LAST_WINS[case.name] and "last" or "first"), function()
        local rng, psi = pacile.rng(1), case.loss:embed_output(case.outputs)
        for _ = 1, 300 do
          local scores = whole_scores(rng, case.loss.dimension, -1, 1)
          local costs, best = (psi * pacile.matrix.new({ scores }):transpose()):column(1), 1
          for index, own in ipairs(costs) do
            best = own < costs[best] + (LAST_WINS[case.name] and 1e-9 or -1e-9) and index or best
          end
          assert.same(case.outputs[best], decoded(case.loss, scores))
        end
      end)
    end
  end

  it("of f1 goes to the smaller set, then to the earlier labels", function()
    local loss = pacile.loss.f1 { labels = 2 }
    assert.same({ 0, 0 }, decoded(loss, { 0, 0, 0, 0, 0, 0 }))
    assert.same({ 0, 0 }, decoded(loss, { 1, 0.5, 0, 0.5, 0, 0 }))
    assert.same({ 1, 0 }, decoded(loss, { 1, -1, 0, 0, 0, 0 }))
    assert.same({ 1, 0 }, decoded(loss, { 1, -9, -1, -1, 0, 0 }))
  end)

  it("of ndcg puts the earlier item first", function()
    assert.same({ 3, 1, 4, 2 }, decoded(pacile.loss.ndcg { items = 4 }, { 1, 0, 5, 0, 5 }))
    assert.same({ 3, 1, 4, 2 }, decoded(pacile.loss.ndcg { items = 4, k = 1 }, { 1, 0, 5, 0, 5 }))
  end)
end)

describe("a larger problem", function()
  it("of f1 matches a search over every size, with and without blocks of zeros", function()
    local labels, rng = 23, pacile.rng(2)
    local loss = pacile.loss.f1 { labels = labels }
    for trial = 1, 30 do
      local scores = (rng:normal(1, loss.dimension) + (trial % 3 - 1) / 2):row(1)
      for index = 3, loss.dimension do
        scores[index] = ((index - 3) // labels + 1) % (trial % 5 + 1) == 0 and scores[index] or 0
      end
      local best = scores[2]
      for k = 1, labels do
        local gains = {}
        for index = 3, loss.dimension do
          local size, label = (index - 3) // labels + 1, (index - 3) % labels + 1
          gains[label] = (gains[label] or 0) + 2 * scores[index] / (size + k)
        end
        table.sort(gains)
        best = math.max(best, pacile.matrix.new({ table.move(gains, labels - k + 1, labels, 1, {}) }):sum())
      end
      expect.close(scores[1] - best, cost(loss, decoded(loss, scores), scores), 1e-12)
    end
  end)

  it("of permutation matches dynamic programming over the sets of positions, ties included", function()
    local items, rng = 10, pacile.rng(3)
    local loss = pacile.loss.permutation { items = items }
    for trial = 1, 40 do
      local scores = trial % 2 == 0 and whole_scores(rng, items * items, -50, 50)
        or (loss:embed(rng:permutation(items)) + loss:embed(rng:permutation(items))):row(1)
      local costs = {}
      for item = 1, items do
        costs[item] = {}
        for position = 1, items do
          local sum = 0
          for other = 1, items do
            sum = sum + math.abs(position - other) * scores[(item - 1) * items + other]
          end
          costs[item][position] = sum
        end
      end
      local least, choice = { [(1 << items) - 1] = 0 }, {}
      local function solve(taken, item)
        for position = 1, least[taken] and 0 or items do
          local bit = 1 << (position - 1)
          local total = taken & bit == 0 and costs[item][position] + solve(taken | bit, item + 1)
          if total and total < (least[taken] or math.huge) then
            least[taken], choice[taken] = total, position
          end
        end
        return least[taken]
      end
      solve(0, 1)
      local ranking, taken = {}, 0
      for item = 1, items do
        ranking[item] = choice[taken]
        taken = taken | 1 << (choice[taken] - 1)
      end
      assert.same(ranking, decoded(loss, scores))
    end
  end)

  it("of top_k and ndcg matches a sort", function()
    local scores, order = whole_scores(pacile.rng(4), 201, -20, 20), pacile.rng(5):permutation(200)
    table.sort(order, function(a, b)
      return scores[a + 1] > scores[b + 1] or scores[a + 1] == scores[b + 1] and a < b
    end)
    local ranking = decoded(pacile.loss.ndcg { items = 200 }, scores)
    for _, k in ipairs { 1, 17, 199, 200 } do
      local set = decoded(pacile.loss.top_k { labels = 200, k = k }, scores)
      for position, item in ipairs(order) do
        assert.same({ position, position <= k and 1 or 0 }, { ranking[item], set[item] })
      end
    end
  end)

  it("of hierarchy takes the best prefix of a chain 50,000 deep", function()
    local labels, parents = 50000, {}
    for label = 1, labels do
      parents[label] = label < labels and label + 1 or 0
    end
    local scores = whole_scores(pacile.rng(6), 2 * labels + 1, -9, 9)
    local total, best, cut = 0, 0, labels + 1
    for label = labels, 1, -1 do
      total = total + scores[2 * label] - scores[2 * label + 1]
      if total > best then
        best, cut = total, label
      end
    end
    local set = table.concat(decoded(pacile.loss.hierarchy { parents = parents }, scores))
    assert.is_true(set == ("0"):rep(cut - 1) .. ("1"):rep(labels - cut + 1))
  end)

  it("of zero_one finds each of many sets of 70 labels", function()
    local y = pacile.loss.top_k({ labels = 70, k = 4 }):decode(pacile.rng(7):normal(300, 71))
    local loss = pacile.learner.ridge { loss = pacile.loss.zero_one { labels = 70 }, lambda = 1 }
      :fit({ x = pacile.matrix.zeros(600, 1), y = pacile.matrix.stack { y, y } }).loss
    assert.equal(301, loss.dimension)
    expect.close(y, loss:decode(loss:embed(y)), 0)
    assert.equal(1, loss:embed(pacile.matrix.zeros(1, 70)):get(1, 301))
  end)
end)
