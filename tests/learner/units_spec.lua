-- A learner's own choices follow the data set's unit.
local generate = require "tests.support.generate"
local pacile = require "pacile"

local learner = pacile.learner

describe("ridge regression's held-out error", function()
  local rng, rows, lambda = pacile.rng(1), 40, 0.05

  local function squared_error(make, data, train, test)
    local model = make(lambda * rows / #train):fit(data:select(train))
    return (model:scores(data:select(test)) - data.y:select_rows(test)):norm() ^ 2
  end

  for name, case in pairs {
    ["few columns"] = { width = 3 },
    ["no intercept"] = { width = 3, intercept = false },
    ["many columns"] = { width = 60 },
    ["a kernel"] = { width = 3, kernel = pacile.kernel.rbf { gamma = 0.5 } },
  } do
    local data = pacile.data.new { x = rng:normal(rows, case.width) + 1, y = rng:normal(rows, 2) / 10,
      quantity_names = { "a", "b" } }
    local function make(given)
      return (case.kernel and learner.kernel_ridge or learner.ridge) {
        lambda = given, kernel = case.kernel, intercept = case.intercept }
    end

    it("is that of a fit without each group, with " .. name, function()
      local grouped, total = data:select(generate.range(1, rows)), 0
      grouped.groups = {}
      for row = 1, rows do
        grouped.groups[row] = rng:integer(1, 20)
      end
      for group = 1, 20 do
        local train, test = {}, {}
        for row, own in ipairs(grouped.groups) do
          table.insert(own == group and test or train, row)
        end
        total = total + (test[1] and squared_error(make, data, train, test) or 0)
      end
      assert.near(total / rows, make({ lambda }):fit(grouped).report.leave_one_out[1].squared_error, 1e-9)
    end)

    it("is that of the latest quarter after a fit on the rest, with " .. name, function()
      local order = rng:permutation(rows)
      local timed = data:select(order)
      timed.time = order
      local expected = squared_error(make, data, generate.range(1, 30), generate.range(31, 40)) / 10
      assert.near(expected, make({ lambda }):fit(timed).report.leave_one_out[1].squared_error, 1e-9)
    end)
  end
end)

describe("with time", function()
  -- Each day has 20 rows that share a place, and a class that is a coin's toss. Only the last day is at place 9.
  local function days(count, is_timed)
    local rng, x, y, time, texts = pacile.rng(2), {}, {}, {}, {}
    for day = 1, count do
      local place, class = day < count and rng:normal(1, 4):row(1) or { 9, 9, 9, 9 }, rng:integer(1, 2)
      for _ = 1, 20 do
        x[#x + 1], y[#y + 1], time[#time + 1], texts[#texts + 1] = place, class, day, "day" .. day
      end
    end
    local shared = { y = y, class_names = { "heads", "tails" }, time = is_timed and time or nil }
    shared.x = x
    local as_table = pacile.data.new(shared)
    shared.x, shared.texts = nil, texts
    return as_table, pacile.data.new(shared)
  end

  local function confidence(model, data)
    return (model:probabilities(data) - 0.5):norm() / math.sqrt(data:size() / 2)
  end

  it("trees are not rewarded for memorising", function()
    local timed, untimed = days(100, true), days(100, false)
    assert.is_true(learner.forest { trees = 20 }:fit(untimed).report.out_of_bag < 0.01)
    assert.is_true(learner.forest { trees = 20 }:fit(timed).report.out_of_bag > 0.3)
    assert.is_true(learner.trees { rounds = 100, patience = 20 }:fit(untimed).report.rounds > 90)
    assert.is_true(learner.trees { rounds = 100, patience = 20 }:fit(timed).report.rounds < 20)
  end)

  it("the default is unsure of what only memory could tell, in tables and in texts", function()
    for _, count in ipairs { 40, 60 } do
      local timed, untimed = { days(count, true) }, { days(count, false) }
      for kind = 1, 2 do
        local own = confidence(learner.auto {}:fit(timed[kind]), timed[kind])
        assert.is_true(own < 0.8 and confidence(learner.auto {}:fit(untimed[kind]), untimed[kind]) > 0.9, own)
      end
    end
  end)

  it("the model still learns from the latest rows", function()
    local rng, x, y = pacile.rng(3), {}, {}
    for row = 1, 1200 do
      local cell, is_new = rng:normal(), row > 1100
      x[row], y[row] = { cell, is_new and 1 or 0 }, { cell + (is_new and 4 or 0) }
    end
    local data = pacile.data.new { x = x, y = y, quantity_names = { "level" }, time = generate.range(1, 1200) }
    for _, name in ipairs { "auto", "trees", "forest", "ridge" } do
      assert.is_true(learner[name] {}:fit(data):scores({ { 0, 1 } }):get(1, 1) > 2, name)
    end
  end)

  it("rows of one time, or of two, can be learnt from", function()
    for _, time in ipairs { { 1, 1, 1, 1, 1, 1 }, { 1, 2, 2, 2, 2, 2 }, { 1, 1, 1, 1, 1, 2 } } do
      local data = pacile.data.new { x = { { 1 }, { 2 }, { 3 }, { 4 }, { 5 }, { 6 } }, y = { 1, 1, 1, 2, 2, 2 },
        class_names = { "low", "high" }, time = time }
      for _, name in ipairs { "auto", "trees", "forest", "ridge", "kernel_ridge", "logistic" } do
        assert.is_true(learner[name] {}:fit(data):risk(data) <= 0.5, name)
      end
    end
  end)
end)
