local core = require "pacile.core"
local dual = require "pacile.learner.sparse.dual"
local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local messages = require "tests.support.messages"
local pacile = require "pacile"
local primal = require "pacile.learner.sparse.primal"

local matrix, solvers = core.matrix, core.solvers

local function cellwise(loss)
  return function(scores, targets)
    local total = 0
    for index, score in ipairs(scores) do
      total = total + loss(score, targets[index])
    end
    return total
  end
end

local SURROGATES = {
  squared = cellwise(function(s, t)
    return (s - t) ^ 2
  end),
  huber = cellwise(function(s, t)
    return math.abs(s - t) <= 1 and (s - t) ^ 2 or 2 * math.abs(s - t) - 1
  end),
  margin = cellwise(function(s, t)
    return math.max(0, 1 - (2 * t - 1) * s) ^ 2
  end),
  logistic = cellwise(function(s, t)
    return math.log(1 + math.exp(s)) - t * s
  end),
  softmax = function(scores, targets)
    local total, matched = 0, 0
    for index, score in ipairs(scores) do
      total, matched = total + math.exp(score), matched + score * targets[index]
    end
    return math.log(total) - matched
  end,
}

local function objective(problem, cost, weights)
  local rows, width = problem.x:shape()
  local scores = matrix.join { problem.x, matrix.zeros(rows, 1) + 1 } * weights
  local total = matrix.slice(weights, 1, width):norm() ^ 2 / 2
  for row = 1, rows do
    total = total + cost * SURROGATES[problem.surrogate](scores:row(row), problem.targets:row(row))
  end
  return total
end

local function assert_stationary(problem, cost, weights)
  local rows, columns = weights:shape()
  for row = 1, problem.intercept and rows or rows - 1 do
    for column = 1, columns do
      local nudge = matrix.zeros(rows, columns):set(row, column, 1e-5)
      local slope = (objective(problem, cost, weights + nudge) - objective(problem, cost, weights - nudge)) / 2e-5
      expect.close(0, slope, 1e-3)
    end
  end
  assert.is_true(problem.intercept or matrix.slice(weights, rows, rows):norm() == 0)
end

describe("the iterative solvers", function()
  local x, classes = (generate.thinned(24, 6, 0.5) / 2):to_sparse(), {}
  for row = 1, 24 do
    classes[row] = { [row % 3 + 1] = 1 }
  end
  local one_hot = matrix.sparse(classes, 3)

  for surrogate in pairs(SURROGATES) do
    it("reach the minimum under the surrogate " .. surrogate, function()
      for _, intercept in ipairs { true, false } do
        local targets = surrogate == "huber" and one_hot * 4 or one_hot
        local problem = { surrogate = surrogate, x = x, targets = targets, intercept = intercept, seed = 1 }
        local ascend = dual(problem)
        ascend(3, 0.1)
        local fit = ascend(0.5, 1e-7)
        assert.is_true(fit.converged)
        assert_stationary(problem, 0.5, fit.weights)
        assert_stationary(problem, 0.5, primal.minimize(primal.summed(problem), fit.weights * 0, 0.5, 1e-7).weights)
      end
    end)
  end

  it("sum a gradient over batches as over all the rows", function()
    local weights, whole, parts = pacile.rng(1):normal(7, 3), matrix.zeros(7, 3), matrix.zeros(7, 3)
    local function add(first, last, sums)
      local batch = { x = matrix.slice(x, first, last), targets = matrix.slice(one_hot, first, last) }
      batch.surrogate = "softmax"
      return primal.add_gradient(batch, weights, sums)
    end
    expect.close(add(1, 24, whole), add(1, 9, parts) + add(10, 24, parts))
    expect.close(whole, parts)
  end)

  it("pack each weight to within a hundredth of its feature's largest", function()
    local weights = matrix.scale_rows(pacile.rng(1):normal(5, 40), matrix.column { 1, 1e-3, 1e-6, 0, 1 })
    local unpacked = solvers.packed_scores(matrix.identity(4), solvers.pack(weights))
    local units = select(2, solvers.pack(weights))
    local errors = core.features.rescale(unpacked - solvers.scores(matrix.identity(4), weights), nil, units)
    for row = 1, 4 do
      local own = core.features.rescale(matrix.slice(weights, row, row), nil, units)
      local off = matrix.slice(errors, row, row)
      assert.is_true(math.max(off:max(), -off:min()) <= math.max(own:max(), -own:min()) / 100)
    end
  end)
end)

describe("learner.logistic", function()
  local data = generate.labelled(120, 3, 2)

  it("meets the conditions for its minimum, however the columns are scaled or stored", function()
    local x = matrix.add_row(data.x * { { 1e4, 0, 0 }, { 0, 1, 0 }, { 0, 0, 0.1 } }, matrix.new { { 1e6, 0, 3 } })
    local learner, chances = pacile.learner.logistic { lambda = 0.01, tolerance = 1e-6 }, {}
    for index, rows in ipairs { x, x:to_sparse() } do
      local model = learner:fit { x = rows, y = data.y }
      assert.is_true(model.report.converged)
      chances[index] = model:transform(rows)
      -- With W = −Xᵀ(p − y)/(2mλ), the log-odds of two rows differ by W times their difference.
      local residuals = chances[index] - data.y
      expect.close({ { 0, 0 } }, residuals:column_means(), 1e-6)
      local slope = -matrix.product(x, residuals, "a"):get(2, 1) / (2 * 120 * 0.01)
      local pair = model:transform { { 1e6, 0, 3 }, { 1e6, 1, 3 } }:column(1)
      expect.close(slope, math.log(pair[2] / (1 - pair[2]) * (1 - pair[1]) / pair[1]), 1e-4)
    end
    expect.close(chances[1], chances[2], 1e-5)
  end)

  it("chooses λ on held-out rows, freely or from a list", function()
    assert.equal(0.01, pacile.learner.logistic({ lambda = { 100, 0.01 } }):fit(data).report.lambda)
    local fresh = generate.labelled(2000, 3, 2, 2)
    local by_ridge = pacile.learner.ridge({}):fit(data):risk(fresh)
    assert.is_true(pacile.learner.logistic({}):fit(data):risk(fresh) < by_ridge + 0.01)
  end)
end)

describe("wide sparse rows", function()
  local data, fresh = messages.wide(4400, 4600, 12), messages.wide(1000, 4600, 12, 1, 2)

  it("get a ridge regression that solves the normal equations", function()
    local model = pacile.learner.ridge({ lambda = 1e-3 }):fit(data)
    assert.is_true(model.report.converged and model.report.steps > 0)
    local residuals = model.loss:embed(data.y) - model:scores(data)
    expect.close({ { 0, 0 } }, residuals:column_means(), 1e-6)
    assert.is_true((matrix.product(residuals, data.x, "a") / 4.4 - model.weights):norm() < 1e-4 * model.weights:norm())
  end)

  it("are learnt as well by default as by ridge", function()
    local by_ridge = pacile.learner.ridge({}):fit(data):risk(fresh)
    assert.is_true(by_ridge < 0.05)
    for _, learner in ipairs { pacile.learner.auto {}, pacile.learner.auto { kernel = "linear" } } do
      assert.is_true(learner:fit(data):risk(fresh) < by_ridge + 0.01)
    end
  end)

  it("give a model whose size follows the columns in use", function()
    local near, far = messages.wide(100, 64, 6), messages.wide(100, 64, 6, 1 << 18)
    for _, name in ipairs { "ridge", "logistic", "auto" } do
      local learner = pacile.learner[name] {}
      local saved = learner:fit(far):encode()
      assert.is_true(#saved < 2 * #learner:fit(near):encode() + 4000)
      local loaded, row = assert(pacile.decode(saved)), { [1 << 18] = 1, [3 << 18] = 1, [5 << 18] = 1, [7] = 5 }
      expect.close(learner:fit(near):scores(near), loaded:scores(far), 1e-6)
      assert.equal("a", loaded:answer(row))
    end
  end)
end)

describe("hundreds of classes", function()
  it("get weights only for the words that they were seen with", function()
    local names = {}
    for class = 1, 700 do
      names[class] = "c" .. class
    end
    local function sample(rows, seed)
      local rng, texts, y = pacile.rng(seed), {}, {}
      for row = 1, rows do
        y[row] = rng:integer(1, 700)
        texts[row] = ("%d %d"):format(3 * y[row] + rng:integer(0, 1), 3 * rng:integer(1, 700) + 2)
      end
      return pacile.data.new { texts = texts, y = y, class_names = names }
    end
    local saved = pacile.learner.auto({}):fit(sample(4000, 1)):encode()
    -- One message in 17 has a word that training did not.
    assert.is_true(assert(pacile.decode(saved)):risk(sample(500, 2)) < 0.1)
    assert.is_true(#saved < 1e6)
  end)

  it("pair a feature with the outputs that it goes with most", function()
    local x = matrix.sparse({ { 1, 1 }, { 3 }, { 2 }, { 2 } }, 2)
    local targets = matrix.sparse({ { [3] = 1 }, { [4] = 1 }, { 1 }, { 1 } }, 4)
    local pattern, values = solvers.pair_up(x:transpose(), targets, 2, { { 5, 6, 7, 8 } })
    expect.close({ { 1, 0, 0, 1 }, { 0, 0, 1, 0 }, { 1, 1, 1, 1 } }, pattern)
    expect.close({ { 0, 0, 0, 5, 6, 7, 8 } }, values)
    values = values * 0
    solvers.descend("softmax", x, targets, pattern, values, { 1 }, 4)
    expect.close({ { -1, 0, 0, -1 }, { 0, 0, 3, 0 } }, matrix.slice(solvers.largest_pairs(pattern, values, 3), 1, 2))
    expect.close({ { 0, 0, 0, 0 }, { 0, 0, 3, 0 } }, matrix.slice(solvers.largest_pairs(pattern, values, 1), 1, 2))
  end)
end)
