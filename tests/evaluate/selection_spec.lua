local expect = require "tests.support.expect"
local pacile = require "pacile"

local VALUES = { 3, 1, 4, 1, 5, 9, 2, 6, 5, 3 }

local function data_of(values)
  local x = {}
  for row = 1, #values do
    x[row] = { row }
  end
  return pacile.data.new { x = x, y = values }
end

-- Predicts the training mean times `scale`, plus `shift`, under the squared error.
local function mean_learner(settings, log)
  return {
    fit = function(_, train)
      table.insert(log or {}, train.x:column(1))
      local prediction = train.y:mean() * (settings.scale or 1) + (settings.shift or 0)
      return {
        prediction = prediction,
        risk = function(_, test)
          return (test.y - prediction):norm() ^ 2 / test:size()
        end,
      }
    end,
  }
end

describe("pacile.cross_validate", function()
  local data = data_of(VALUES)

  it("gives the leave-one-out error of the mean, which has a closed form", function()
    local result = pacile.cross_validate(mean_learner {}, data, { folds = 10 })
    expect.close((data.y - data.y:mean()):norm() ^ 2 / 10 * (10 / 9) ^ 2, result.mean)
    assert.equal(10, #result.values)
  end)

  it("fits on the training rows of its seed's folds alone", function()
    local log = {}
    pacile.cross_validate(mean_learner({}, log), data, { folds = 3, seed = 8 })
    for index, fold in ipairs(pacile.split.random_folds(data, { k = 3, seed = 8 })) do
      expect.close(fold.train, log[index], 0)
    end
    assert.equal(3, #log)
  end)

  it("takes the user's folds and metric", function()
    local result = pacile.cross_validate(mean_learner {}, data, {
      folds = { { train = { 1, 2 }, test = { 3 } }, { train = { 5, 6 }, test = { 1 } } },
      metric = function(model)
        return model.prediction
      end,
    })
    expect.close({ { 2, 7 }, 4.5, math.sqrt(12.5) }, { result.values, result.mean, result.std })
  end)

  it("reports progress, which may yield or cancel", function()
    local steps = {}
    local work = coroutine.wrap(pacile.cross_validate)
    local update = work(mean_learner {}, data, { folds = 2, progress = coroutine.yield })
    while update.stage do
      steps[#steps + 1], update = { update.done, update.total }, work()
    end
    assert.same({ { 0, 2 }, { 1, 2 }, { 2, 2 } }, steps)
    expect.raises("cancelled", pacile.cross_validate, mean_learner {}, data, {
      progress = function(progress)
        return progress.done < 2
      end,
    })
  end)

  it("refuses folds that overlap, and other misuse", function()
    local function refuses(fragment, settings)
      expect.raises(fragment, pacile.cross_validate, mean_learner {}, data, settings)
    end
    refuses("row 2 among both", { folds = { { train = { 1, 2 }, test = { 2 } } } })
    refuses("names row 11", { folds = { { train = { 11 }, test = { 2 } } } })
    refuses("no test rows", { folds = { { train = { 1 }, test = {} } } })
    refuses("empty list", { folds = {} })
    refuses("the metric on fold 1 must be a finite number", { metric = function() end })
    expect.raises("a method fit", pacile.cross_validate, mean_learner, data)
    expect.raises("without a method risk", pacile.cross_validate, { fit = function() end }, data)
  end)
end)

describe("pacile.grid_search", function()
  local data = data_of(VALUES)

  it("cross-validates each combination, and refits the best on all rows", function()
    local grid = { shift = { 9, 0, -9 }, scale = { 3, 1 } }
    local model, search = pacile.grid_search(mean_learner, data, { grid = grid, seed = 3 })
    assert.same({ scale = 1, shift = 0 }, search.best.settings)
    assert.same({ scale = 3, shift = 0 }, search.results[2].settings)
    assert.equal(6, #search.results)
    expect.close(3.9, model.prediction)
    for _, result in ipairs(search.results) do
      assert.same(pacile.cross_validate(mean_learner(result.settings), data, { seed = 3 }).values, result.values)
    end
  end)

  it("maximises on request, passes fixed settings on, and gives a tie to the first", function()
    local model, search = pacile.grid_search(mean_learner, data, {
      grid = { shift = { 1, 2 }, unused = { "first", "second" } },
      fixed = { scale = 0 },
      maximize = true,
      metric = function(fitted)
        return fitted.prediction
      end,
    })
    assert.same({ shift = 2, unused = "first" }, search.best.settings)
    assert.equal(2, model.prediction)
  end)

  it("names what is wrong with a grid", function()
    expect.raises("grid.shift must be a list", pacile.grid_search, mean_learner, data, { grid = { shift = 1 } })
    expect.raises("in both", pacile.grid_search, mean_learner, data, { grid = { a = { 1 } }, fixed = { a = 1 } })
    expect.raises("maximize needs a metric", pacile.grid_search, mean_learner, data, { grid = {}, maximize = true })
    expect.raises("makes a learner", pacile.grid_search, mean_learner {}, data, { grid = {} })
  end)
end)
