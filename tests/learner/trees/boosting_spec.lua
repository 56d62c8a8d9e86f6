local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local pacile = require "pacile"
local reference = require "tests.learner.trees.reference"
local tables = require "tests.support.tables"

local learner, matrix = pacile.learner, pacile.matrix

local EXACT = { rounds = 3, leaves = 5, rate = 0.5, penalty = 1, least_rows = 3, feature_share = 1, bins = 255 }

local function quantities(x, y)
  return pacile.data.new { x = x, y = y, quantity_names = { table.unpack({ "a", "b", "c" }, 1, select(2, y:shape())) } }
end

local function assert_matches(data, settings, problem)
  settings = tables.merge(EXACT, { together = false }, settings)
  local wanted = reference.boost(tables.merge(settings, { x = data.x:to_table() }, problem))
  local estimates = learner.trees(settings):fit(data):transform(data)
  assert.is_true((estimates:select_columns(generate.range(1, #wanted[1])) - matrix.new(wanted)):norm() < 1e-4)
end

local function regression(y)
  return { targets = y:to_table(), start = y:column_means():row(1), link = "identity" }
end

describe("boosted trees match brute force", function()
  local rng = pacile.rng(1)
  local x = rng:normal(50, 3)
  local y = x:row_norms() * rng:normal(1, 3) + x * rng:normal(3, 3) + rng:normal(50, 3)

  it("with a tree for each output, and with one for all", function()
    assert_matches(quantities(x, y), {}, regression(y))
    assert_matches(quantities(x, y), { together = true }, regression(y))
  end)

  it("with missing cells", function()
    local holed, first = x:copy(), y:select_columns { 1 }
    for row = 1, 50 do
      holed:set(row, first:get(row, 1) > 0 and 1 or rng:integer(1, 3), rng:uniform() < 0.5 and pacile.data.missing or 0)
    end
    assert_matches(quantities(holed, first), { rounds = 5 }, regression(first))
  end)

  it("on sparse rows", function()
    local thin = generate.thinned(60, 24, 0.08)
    local answers = thin * rng:normal(24, 1) + rng:normal(60, 1) / 10
    assert_matches(quantities(thin:to_sparse(), answers), { least_rows = 1, rounds = 2 }, regression(answers))
  end)

  it("with the logistic and the softmax link", function()
    local loss = pacile.loss.multiclass { classes = 3 }
    local classes = loss:decode(y)
    local indicators, odds, shares = loss:embed(classes):to_dense(), {}, {}
    for output, count in ipairs(indicators:column_sums():row(1)) do
      odds[output], shares[output] = math.log((count + 0.5) / (50.5 - count)), math.log(count + 0.5)
    end
    assert_matches(pacile.data.new { x = x, y = classes }, { loss = loss },
      { targets = indicators:to_table(), start = shares, link = "softmax" })
    local two = indicators:select_columns { 1, 2 }
    assert_matches(pacile.data.new { x = x, y = two }, {},
      { targets = two:to_table(), start = { odds[1], odds[2] }, link = "logistic" })
  end)

  it("in the subset of a category that they choose", function()
    local lines, codes, answers = { "town,price" }, {}, {}
    for row = 1, 120 do
      codes[row] = { row % 6 + 1 }
      answers[row] = { ({ 5, -3, 4, -4, 6, -2 })[codes[row][1]] + rng:integer(-9, 9) / 8 }
      lines[row + 1] = ("t%d,%.17g"):format(codes[row][1], answers[row][1])
    end
    local read = assert(pacile.data.parse(table.concat(lines, "\n"), { quantity = "price" }))
    assert_matches(read, { leaves = 2, rounds = 1 },
      tables.merge(regression(read.y), { x = codes, categories = { 6 } }))
  end)
end)

describe("boosted trees", function()
  local data, fresh = generate.labelled(400, 5, 2), generate.labelled(400, 5, 2, 2)

  it("stop by themselves, and at once on noise", function()
    local model = learner.trees {}:fit(data)
    assert.is_true(model.report.rounds > 15 and model.report.rounds < 300)
    assert.is_true(model:risk(fresh) < 0.25)
    assert.is_true(learner.trees {}:fit({ x = fresh.x, y = data.y }).report.rounds < 15)
  end)

  it("keep each group out as a whole, so that remembering one gains nothing", function()
    local rows, names = {}, {}
    for row = 1, 400 do
      rows[row], names[row] = row % 50 + 1, row % 50
    end
    local parts = { x = fresh.x:select_rows(rows), y = data.y:select_rows(rows) }
    assert.is_true(learner.trees {}:fit(parts).report.rounds > 100)
    parts.groups = names
    assert.is_true(learner.trees {}:fit(pacile.data.new(parts)).report.rounds < 15)
  end)

  it("give the same bits on any number of threads, and in either storage", function()
    local large, threads, saved = generate.labelled(20000, 12, 2), pacile.info().threads, {}
    finally(function()
      pacile.set_threads(threads)
    end)
    for _, count in ipairs { 1, 3 } do
      pacile.set_threads(count)
      saved[count] = learner.trees { rounds = 2 }:fit(large):encode() .. learner.forest { trees = 4 }:fit(data):encode()
    end
    assert.equal(saved[1], saved[3])
    local sparse = learner.trees { rounds = 5 }:fit { x = data.x:to_sparse(), y = data.y }
    assert.same(learner.trees { rounds = 5 }:fit(data):scores(fresh.x):to_table(),
      sparse:scores(fresh.x:to_sparse()):to_table())
  end)

  it("predict one row as they predict many, at any size of tree", function()
    for _, leaves in ipairs { 2, 32, 33, 64, 65 } do
      local model = learner.trees { rounds = 35, leaves = leaves, least_rows = 1, penalty = 0 }:fit(data)
      local x = fresh.x:select_rows(generate.range(1, 21)):set(3, 2, pacile.data.missing)
      local outputs, scores = model:predict(x), model:scores(x)
      for row = 1, 21 do
        assert.same(outputs:row(row), model:predict_one(x:row(row)))
        assert.same(scores:row(row), model:scores({ x:row(row) }):row(1))
      end
      assert.is_true(model:risk(data) < (leaves > 2 and 0.01 or 0.25))
    end
    local model = learner.trees { rounds = 1 }:fit(data)
    expect.raises("x has 2 features", model.predict_one, model, { 1, 2 })
    assert.has_error(function()
      model:predict_one { 1, 2, 3, 4, math.huge }
    end)
  end)

  it("predict one wide row as they predict many, with missing cells", function()
    local rng = pacile.rng(5)
    local x = rng:normal(700, 120)
    local y = x:select_columns { 1, 120 } + x:select_columns { 60, 119 } + rng:normal(700, 2)
    for row = 1, 700 do
      x:set(row, ({ 1, 7, 60, 120 })[row % 7] or 2, pacile.data.missing):set(row, 3, row % 2)
    end
    for _, leaves in ipairs { 2, 31, 128, 129 } do
      local model = learner.trees { rounds = 6, leaves = leaves, least_rows = 1, together = leaves == 31 }
        :fit { x = x, y = y }
      for _, count in ipairs { 15, 16, 100, 131 } do
        local scores = model:scores(x:select_rows(generate.range(1, count)))
        for row = 1, count do
          assert.same(scores:row(row), model:scores({ x:row(row) }):row(1))
        end
      end
    end
  end)

  it("predict one row's class as they predict many, ties and wide rows included", function()
    local x = pacile.rng(4):normal(300, 131)
    for classes = 2, 3 do
      local y = {}
      for row = 1, 300 do
        y[row] = (x:get(row, 130) > 0 and row or 0) % classes + 1
      end
      for _, rows in ipairs { x, x * 0 } do
        local answers = rows == x and y or generate.range(1, classes)
        local model = learner.trees { rounds = 40, loss = pacile.loss.multiclass { classes = classes } }
          :fit { x = rows:select_rows(generate.range(1, #answers)), y = matrix.new({ answers }):transpose() }
        for row, class in ipairs(model:predict(x):column(1)) do
          assert.equal(class, model:predict_one(x:row(row)))
        end
        expect.raises("x has 2 features", model.predict_one, model, { 1, 2 })
      end
    end
  end)

  it("learn from one row, from constant columns and from constant answers", function()
    for _, made in ipairs { learner.trees {}, learner.forest { trees = 5 } } do
      assert.same({ 1, 0 }, made:fit({ x = { { 3 } }, y = { { 1, 0 } } }):predict_one { 7 })
      local flat = made:fit { x = matrix.zeros(40, 2), y = matrix.zeros(40, 1) + 1 }
      assert.same({ 1 }, flat:predict_one { 1, 2 })
    end
  end)
end)

describe("boosting among hundreds of useless columns", function()
  it("finds two that matter mostly together", function()
    local rng, y = pacile.rng(1), {}
    local x = rng:normal(2500, 200)
    for row = 1, 2500 do
      y[row] = { (x:get(row, 1) + 0.2) * (x:get(row, 2) + 0.2) > 0 and 1 or 0 }
    end
    local data = pacile.data.new { x = x, y = y }
    local model = learner.trees { rounds = 40 }:fit(data:select(generate.range(1, 1500)))
    assert.is_true(model:risk(data:select(generate.range(1501, 2500))) < 0.05)
  end)
end)
