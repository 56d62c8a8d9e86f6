local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local in_blocks = require "pacile.learner.auto.ridge_blocks"
local nnls = require "pacile.learner.auto.nnls"
local pacile = require "pacile"

local auto, matrix = pacile.learner.auto, pacile.matrix

local function labelled_by(x, rule)
  local y = {}
  for row, cells in ipairs(x:to_table()) do
    y[row] = { rule(cells) and 1 or 0 }
  end
  return pacile.data.new { x = x, y = y }
end

local function map_cells(x, change)
  local rows = x:to_table()
  for row, cells in ipairs(rows) do
    for column, cell in ipairs(cells) do
      cells[column] = change(cell, row, column)
    end
  end
  return matrix.new(rows)
end

local function weight_of(model, names)
  local sum = 0
  for _, member in ipairs(model.report.members) do
    sum = sum + (names[member.name] and member.weight or 0)
  end
  return sum
end

describe("the default on dozens of classes", function()
  it("gives weight to a discriminant analysis, in memory and on a stream", function()
    local rng, y, names = pacile.rng(1), {}, {}
    for row = 1, 900 do
      y[row], names[row % 20 + 1] = row % 20 + 1, "c" .. row % 20
    end
    local x = rng:normal(20, 8):select_rows(y) + rng:normal(900, 8) * 0.6
    local data = pacile.data.new { x = x, y = y, class_names = names }
    for _, options in ipairs { { held_share = 0.8 }, { stream = true, sample_rows = 150 } } do
      local model = assert(pacile.certify(data, options))
      assert.is_true(weight_of(model, { discriminant = true }) > 0.2)
      assert.equal(model:risk(data), assert(pacile.decode(model:encode())):risk(data))
    end
  end)
end)

describe("the default on labels", function()
  it("learns that they exclude one another, and keeps that when saved or exported", function()
    local rng = pacile.rng(1)
    local centers = rng:normal(8, 20)
    local function drawn(rows)
      local marks = pacile.matrix.zeros(rows, 8)
      for row = 1, rows do
        marks:set(row, rng:integer(1, 8), row % 50 == 0 and 0 or 1)
      end
      return pacile.data.new { x = marks * centers + rng:normal(rows, 20) * 1.5, y = marks }
    end
    local model, fresh = auto {}:fit(drawn(400)), drawn(3000)
    local unstacked = model:transform(fresh):select_columns(generate.range(1, 8)):to_table()
    local wrong = 0
    for row, estimates in ipairs(unstacked) do
      for label, estimate in ipairs(estimates) do
        wrong = wrong + math.abs((estimate > 0.5 and 1 or 0) - fresh.y:get(row, label))
      end
    end
    assert.is_true(model.report.stacking > 0.4)
    assert.is_true(model:risk(fresh) < 0.95 * wrong / (8 * 3000))
    assert.equal(model:risk(fresh), assert(pacile.decode(model:encode())):risk(fresh))
    local exported = assert(load(model:export()))()
    for row = 1, 20 do
      assert.same(model:answer(fresh.x:row(row)), exported.answer(fresh.x:row(row)))
    end
  end)
end)

describe("non-negative least squares", function()
  it("meets the conditions of a minimum", function()
    local rng = pacile.rng(1)
    for _ = 1, 20 do
      local a, y = rng:normal(12, 4), rng:normal(12, 1)
      local gram, sides = a:transpose() * a, a:transpose() * y
      local weights, value = nnls(gram:to_table(), sides:column(1), { 1, 2, 3, 4 })
      local column = matrix.new({ weights }):transpose()
      for index, slope in ipairs((gram * column - sides):column(1)) do
        assert.is_true(weights[index] >= 0 and slope > -1e-4 and weights[index] * slope < 1e-4)
      end
      assert.near((a * column - y):norm() ^ 2 - y:norm() ^ 2, value, 1e-9)
    end
  end)
end)

describe("ridge in blocks", function()
  it("predicts each run of rows as a fit without them would", function()
    local rng = pacile.rng(1)
    local x, targets = rng:normal(250, 4) + 3, rng:normal(250, 2)
    local sample = { x = x, targets = targets, rows = 250, scored = generate.range(1, 250) }
    local held = in_blocks(sample, { { kind = "select", columns = { 1, 2, 3, 4 }, sparse = false } }).held(25, 1, 250)
    local run, rest = generate.range(1, 100), generate.range(101, 250)
    local refit =
      pacile.estimator.ridge { x = x:select_rows(rest), targets = targets:select_rows(rest), lambda = 25 / 150 }
    assert.is_true((held:select_rows(run) - refit:scores(x:select_rows(run))):norm() < 1e-6)
  end)
end)

describe("the default learner", function()
  local rng = pacile.rng(1)

  it("gives trees the weight on thresholds among useless columns, and ridge on a plane", function()
    local function boxes(cells)
      return (cells[1] > 0.3) ~= (cells[2] > -0.2 and cells[3] < 1)
    end
    local model = auto {}:fit(labelled_by(rng:normal(1100, 12), boxes))
    assert.is_true(weight_of(model, { trees = true, forest = true }) > 0.85)
    assert.is_true(model:risk(labelled_by(rng:normal(1000, 12), boxes)) < 0.02)
    local x = rng:normal(150, 8)
    local plane = auto {}:fit(pacile.data.new { x = x, y = x * rng:normal(8, 1), quantity_names = { "height" } })
    assert.same({ 1, "linear", 8 }, { #plane.report.members, plane.report.kernel, select(2, plane.weights:shape()) })
  end)

  it("is a linear head over its members' scores", function()
    local data = generate.labelled(120, 4, 2)
    local model = auto {}:fit(data)
    assert.is_true(#model.report.members > 1 and model.report.lambda > 0 and model.report.sharpness >= 1)
    local scores = model:transform(data) * model.weights:transpose() + (matrix.zeros(120, 1) + 1) * model.intercept
    expect.close(model:scores(data):to_table(), scores:to_table())
    assert.same(model:predict(data):to_table(), model:with({ weights = model.weights }):predict(data):to_table())
  end)

  it("is not misled by log-normal columns", function()
    local x = rng:normal(600, 6)
    local data = labelled_by(x, function(cells)
      return cells[1] + cells[2] - cells[3] + cells[4] > 0
    end)
    local _, certificate = pacile.certify { y = data.y, x = map_cells(x, function(cell)
      return math.exp(3 * cell)
    end) }
    assert.is_true(certificate.empirical_risk < 0.07)
  end)

  it("learns skewed quantities by their logarithms, and is not misled by an outlier", function()
    local function priced(rows)
      local x = rng:normal(rows, 3)
      local y = map_cells(rng:normal(rows, 1), function(noise, row)
        return math.exp((x:get(row, 1) > 0 and 2 or 0) + (x:get(row, 2) > 1 and 2 or 0) + noise / 20)
      end)
      return pacile.data.new { x = x, y = y, quantity_names = { "price" } }
    end
    local data, fresh = priced(300), priced(500)
    local model = auto {}:fit(data)
    assert.is_true(weight_of(model, { log_trees = true }) > 0.2)
    data.y:set(7, 1, 1e9)
    assert.is_true(auto {}:fit(data):risk(fresh) < 2 * model:risk(fresh))
  end)

  local EXTREMES = {
    ["a few cells of 1e9"] = function(cell, row, column)
      return (row + column) % 37 == 0 and 1e9 or cell
    end,
    ["cells near the largest number"] = function(cell, row, column)
      return (row + column) % 23 == 0 and (row % 3 == 0 and -1.7e308 or 1.7e308) or cell / 1e3
    end,
    ["the smallest numbers"] = function(cell)
      return cell * 1e-320
    end,
    ["columns far from zero"] = function(cell)
      return cell + 1e14
    end,
    ["copies of two rows"] = function(cell)
      return cell > 0 and 1 or 0
    end,
  }
  for name, change in pairs(EXTREMES) do
    it("certifies " .. name, function()
      local data = labelled_by(pacile.rng(2):normal(160, 3), function(cells)
        return cells[1] > 0
      end)
      local model, certificate = pacile.certify { x = map_cells(data.x, change), y = data.y }
      assert.is_true(certificate.bound < 0.25)
      assert(pacile.decode(model:encode()))
    end)
  end

  it("reports each stage, and can be cancelled in each", function()
    local data, stages = generate.labelled(1050, 3, 1), {}
    auto({ memory = 1, progress = function(progress)
      stages[progress.stage] = true
    end }):fit(data)
    for _, stage in ipairs { "binning rows", "boosting trees", "growing the forest", "summing rows" } do
      assert.is_true(stages[stage])
    end
    for _, stage in ipairs { "binning rows", "boosting trees", "growing the forest" } do
      local cancelling = auto { progress = function(progress)
        return progress.stage ~= stage
      end }
      expect.raises(stage .. ": cancelled", cancelling.fit, cancelling, data:select(generate.range(1, 40)))
    end
  end)
end)
