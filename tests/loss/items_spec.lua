-- The decoders and losses on rows of items, against brute force. Each model scores an item by its first feature.
local expect = require "tests.support.expect"
local exported = require "tests.support.exported"
local item_rows = require "tests.support.item_rows"
local pacile = require "pacile"

local function each_order(count, visit, order)
  order = order or {}
  if #order == count then
    return visit(order)
  end
  for place = 1, #order + 1 do
    table.insert(order, place, #order + 1)
    each_order(count, visit, order)
    table.remove(order, place)
  end
end

local function fit(loss, items, y)
  return pacile.learner.ridge({ loss = loss, lambda = 1e-6 }):fit { items = items, y = y }
end

local function by_first(loss)
  return fit(loss, { { { 0, 0 }, { 1, 0 } } }, { { 0, 1 } })
end

local function discounted(order, values, k)
  local sum = 0
  for rank = 1, math.min(k, #order) do
    sum = sum + values[order[rank]] / math.log(rank + 1, 2)
  end
  return sum
end

-- The greatest gain of any order, and the greatest loss among the orders that have it.
local function search(count, gain_of, loss_of)
  local most, worst = -math.huge, 0
  each_order(count, function(order)
    local gain = gain_of(order)
    worst = gain > most + 1e-9 and loss_of(order) or gain > most - 1e-9 and math.max(worst, loss_of(order)) or worst
    most = math.max(most, gain)
  end)
  return most, worst
end

local function random_row(rng)
  local items, scores, grades, gains = {}, {}, {}, {}
  for place = 1, rng:integer(1, 5) do
    scores[place], grades[place] = rng:integer(0, 2), rng:integer(0, 2)
    items[place], gains[place] = { scores[place], rng:integer(0, 1) }, 2 ^ grades[place] - 1
  end
  return items, scores, grades, gains
end

describe("on rows of items", function()
  it("ndcg gives a best ranking, and loses what the worst of the best would", function()
    local rng, model = pacile.rng(1), by_first(pacile.loss.ndcg { k = 3 })
    for _ = 1, 80 do
      local items, scores, grades, gains = random_row(rng)
      local ideal = search(#items, function(order) return discounted(order, gains, 3) end, function() return 0 end)
      local most, worst = search(#items, function(order) return discounted(order, scores, 3) end, function(order)
        return ideal > 0 and 1 - discounted(order, gains, 3) / ideal or 0
      end)
      expect.close(most, discounted(model:answer(items), scores, 3), 1e-9)
      expect.close(worst, model:risk { items = { items }, y = { grades } }, 1e-9)
    end
  end)

  it("choice gives a best item, and loses unless all the best are right", function()
    local rng, model = pacile.rng(2), by_first(pacile.loss.choice {})
    for _ = 1, 80 do
      local items, scores, grades = random_row(rng)
      local highest = math.max(1, table.unpack(grades))
      local most, worst = search(#items, function(order) return scores[order[1]] end, function(order)
        return grades[order[1]] == highest and 0 or 1
      end)
      assert.equal(most, scores[model:answer(items)])
      assert.equal(worst, model:risk { items = { items }, y = { grades } })
    end
    assert.same({ 0, 1 }, { model.loss:value(2, 2), model.loss:value(1, 2) })
  end)

  it("matching gives a best one for lists of any lengths, and loses what the worst of the best would", function()
    local rng, model = pacile.rng(3), fit(nil, { { { { 0 }, { 1 } } } }, { { 2 } })
    local rows, partners = item_rows.paired(120, 3)
    for index, row in ipairs(rows) do
      local y, count = partners[index], 0
      for left, own in ipairs(row) do
        for right = 1, #own do
          own[right] = { rng:integer(0, 1) }
        end
        count = count + (y[left] > 0 and 1 or 0)
      end
      local function gain_of(order)
        local sum = 0
        for left, own in ipairs(row) do
          sum = sum + (own[order[left]] or { 0 })[1]
        end
        return sum
      end
      local most, worst = search(math.max(#row, #row[1]), gain_of, function(order)
        local missed = 0
        for left, partner in ipairs(y) do
          missed = missed + (partner > 0 and order[left] ~= partner and 1 or 0)
        end
        return missed / count
      end)
      assert.equal(most, gain_of(model:answer(row)))
      expect.close(worst, model:risk { items = { row }, y = { y } }, 1e-9)
    end
    exported.check(model, rows)
  end)

  it("an answer does not depend on the order of the items, even where their scores tie", function()
    local items, rows = { { 1, 3 }, { 1, 1 }, { 0, 5 }, { 1, 2 } }, {}
    for _, loss in ipairs { pacile.loss.ndcg {}, item_rows.best_two() } do
      local model = by_first(loss)
      each_order(#items, function(order)
        local row = { items[order[1]], items[order[2]], items[order[3]], items[order[4]] }
        local answer = model:answer(row)
        assert.same({ 2, 4 }, { order[answer[1]], order[answer[2]] })
        rows[#rows + 1] = row
      end)
    end
    exported.check(by_first(pacile.loss.ndcg {}), rows)
  end)

  it("a structure keeps its certificate only with the same functions, and its range is enforced", function()
    local items, y = item_rows.graded(60, 4)
    local model = pacile.certify({ items = items, y = y }, { loss = item_rows.best_two(), kernel = "linear" })
    expect.fails("pass it again", pacile.decode(model:encode()))
    local loaded = pacile.decode(model:encode(), { loss = item_rows.best_two() })
    assert.equal(model.certificate.bound, loaded.certificate.bound)
    for _, changes in ipairs { { value = function() return 0 end }, { decode = function() return { 1 } end } } do
      assert.is_nil(assert(pacile.decode(model:encode(), { loss = item_rows.best_two(changes) })).certificate)
    end
    local wide = by_first(item_rows.best_two { value = function() return 2 end })
    expect.raises("outside the range", wide.risk, wide, { items = items, y = y })
  end)

  it("a structure abstains by its own confidence", function()
    local items, y = item_rows.graded(300, 5)
    local loss = item_rows.best_two { confidence = function(places, costs)
      return -costs[places[1]] - (costs[places[2]] or 0)
    end }
    local model = pacile.certify({ items = items, y = y }, { loss = loss, kernel = "linear", goal = { error = 0.08 } })
    assert.is_true(model.certificate.goal.met)
    assert.is_nil(model:answer { { 0, 0 }, { 0, 1 } })
    assert.same({ 1, 2 }, model:answer { { 1, 0 }, { 0.9, 1 } })
    expect.raises("error", pacile.certify, { items = items, y = y },
      { loss = item_rows.best_two(), goal = { error = 0.08 } })
  end)

  it("auto blends LambdaMART, and each learns a ranking that beats chance", function()
    local items, y = item_rows.graded(60, 6)
    local test_items, test_y = item_rows.graded(40, 7)
    local model = pacile.learner.auto({}):fit { items = items, y = y }
    assert.equal("lambdamart", model.report.members[1].name)
    for _, each in ipairs { model, pacile.learner.lambdamart({}):fit { items = items, y = y } } do
      assert.is_true(each:risk { items = test_items, y = test_y } < 0.03)
    end
    exported.check(assert(pacile.decode(model:encode())), test_items)
  end)

  it("a model takes a matrix, sparse items and missing cells, and samples plain outputs", function()
    local model = by_first(pacile.loss.ndcg {})
    assert.same({ 2, 1 }, model:answer(pacile.matrix.new { { 0, 0 }, { 1, 0 } }))
    local rows = { { { 0, 0 }, { 1, 0 }, { 0 / 0, 0 } }, { { [2] = 1 }, { 1, 0 } } }
    assert.same({ { 2, 3, 1 }, { 2, 1 } }, { model:answer(rows[1]), model:answer(rows[2]) })
    exported.check(model, rows)
    local items, y = item_rows.graded(30, 8)
    local staged = pacile.certify({ items = items, y = y }, { method = "progressive", stages = 2, kernel = "linear" })
    assert.equal(#items[1], #staged:sample(items, { per_row = true })[1][1])
  end)

  it("misfits are refused by their cause", function()
    local ndcg, many = pacile.loss.ndcg {}, {}
    expect.raises("does not fit its row of 2 items", fit, ndcg, { { { 0 }, { 1 } } }, { { 1 } })
    expect.raises("a grade from 0", fit, ndcg, { { { 0 }, { 1 } } }, { { 1, -1 } })
    expect.raises("one or more items", fit, ndcg, { {} }, { {} })
    expect.raises("needs rows of pairs", fit, pacile.loss.matching {}, { { { 0 }, { 1 } } }, { { 1, 0 } })
    expect.raises("query", pacile.certify, { x = { { 1 }, { 2 } }, y = { 1, 2 } }, { loss = ndcg })
    expect.raises("query", pacile.certify, { x = { { 1 }, { 2 } }, y = { 1, 2 }, class_names = { "0", "1" } },
      { loss = pacile.loss.ndcg { items = 1 } })
    for place = 1, 100001 do
      many[place] = many[1] or { 0, 0 }
    end
    local model = by_first(ndcg)
    expect.raises("at most 100000", model.answer, model, many)
    expect.raises("3 features", model.answer, model, { { 1, 2, 3 } })
  end)
end)
