local core = require "pacile.core"
local generate = require "tests.support.generate"
local pacile = require "pacile"

local learner = pacile.learner

describe("a forest", function()
  it("has in each leaf the mean of all its rows, and scores each row without its answer", function()
    local rng = pacile.rng(1)
    local x, y, draws = generate.thinned(80, 20, 0.07), rng:normal(80, 3), rng:uniform(80, 1)
    x = pacile.matrix.join { x, rng:normal(80, 1):set(5, 1, pacile.data.missing) }
    local bins = require "pacile.features.trees.bins"
    local fitted = bins.fit(x, { bins = 255 }, rng)
    local function grow(targets)
      local grower, scores = core.trees.forest(bins.block(fitted, x), targets, 4, 3), y * 0
      grower:begin(draws, pacile.rng(2))
      return { grower:grow(scores) }, scores
    end
    local turn, scores = grow(y)
    assert.is_true(turn[1])
    assert.same(turn, (grow(y:to_sparse())))
    for row = 1, 80 do
      assert.is_true(scores:select_rows({ row }):norm() > 0)
      assert.same(scores:row(row), select(2, grow(y:copy():set(row, 1, 100))):row(row))
    end
    for tree = 1, 4 do
      local leaves = core.trees.ensemble(fitted.binning, turn[tree + 2], "identity", { { 0, 0, 0 } }, 1):predict(x)
      local learnt = {}
      for row = 1, 80 do
        local leaf = leaves:get(row, 1)
        learnt[leaf] = learnt[leaf] or {}
        table.insert(learnt[leaf], row)
      end
      for _, rows in pairs(learnt) do
        assert.is_true(#rows >= 3 and #rows < 30)
        assert.is_true((y:select_rows(rows):column_means() - leaves:select_rows { rows[1] }):norm() < 1e-6)
      end
    end
  end)

  it("estimates its risk out of bag", function()
    local data, fresh = generate.labelled(600, 5, 3), generate.labelled(2000, 5, 3, 2)
    local model = learner.forest { trees = 120 }:fit(data)
    assert.is_true(model:risk(data) < 0.01 and model:risk(fresh) < 0.2)
    assert.near(model:risk(fresh), model.report.out_of_bag, 0.025)
    assert.equal(7, learner.forest { trees = 7 }:fit(data).report.trees)
  end)

  it("learns from whether a cell is missing", function()
    local x, y = pacile.rng(1):normal(200, 2), {}
    for row = 1, 200 do
      y[row] = { row % 2 }
      x:set(row, 1, row % 2 == 1 and pacile.data.missing or x:get(row, 1))
    end
    for _, made in ipairs { learner.forest { trees = 20 }, learner.trees {} } do
      local model = made:fit { x = x, y = y }
      assert.same({ { 1 }, { 0 } }, model:predict({ { pacile.data.missing, 0 }, { 0, 0 } }):to_table())
    end
  end)
end)
