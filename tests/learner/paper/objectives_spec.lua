local expect = require "tests.support.expect"
local pacile = require "pacile"
local precise = require "tests.support.precise"
local reference = require "tests.support.reference"
local merge = require("tests.support.tables").merge

local estimator, matrix = pacile.estimator, pacile.matrix
local objectives = { exact = estimator.exact, relaxed = estimator.relaxed, score_function = estimator.score_function,
  control_variate = estimator.control_variate }

local SMALL = { x = reference.x, targets = reference.embedding, std = reference.std, lambda = reference.lambda }

-- Several blocks of rows and a ragged last one, with many zeros and one row of nothing else.
local function large_problem(std)
  local rng = pacile.rng(5)
  local x = rng:normal(421, 11)
  for row = 1, 421 do
    for column = 1, 11 do
      if row == 7 or rng:uniform() < 0.6 then
        x:set(row, column, 0)
      end
    end
  end
  return { x = x, targets = rng:normal(421, 3), std = std, lambda = 0.02 }, rng:normal(3, 11)
end

-- The means of the value and gradient, and the gradient's variance summed over its cells.
local function moments(objective, w, count)
  local into, mean, value, squares = w:copy(), w * 0, 0, 0
  for _ = 1, count do
    value = value + objective:evaluate(w, into) / count
    mean:add_scaled(into, 1 / count)
    squares = squares + into:dot(into) / count
  end
  return value, mean, squares - mean:dot(mean)
end

describe("the objectives", function()
  for _, name in ipairs { "relaxed", "exact" } do
    it(name .. " matches the reference", function()
      local value, gradient = objectives[name](SMALL):evaluate(reference.w)
      expect.close(reference[name].value, value)
      expect.close(reference[name].gradient, gradient)
    end)

    it(name .. " has the gradient of finite differences", function()
      for _, std in ipairs { 0, 0.01, 0.3, 5 } do
        local problem, w = large_problem(std)
        local objective, rng = objectives[name](problem), pacile.rng(2)
        local _, gradient = objective:evaluate(w)
        for _ = 1, 5 do
          local nudge = rng:normal(w:shape()) * 1e-5
          local difference = objective:evaluate(w + nudge) - objective:evaluate(w - nudge)
          expect.close(difference / 2e-5, gradient:dot(nudge) / 1e-5, 1e-7)
        end
      end
    end)

    it(name .. " is the mean norm at std 0, also where a residual vanishes", function()
      local objective = objectives[name] { x = { { 1 }, { 0 }, { 1 } }, targets = { { 2 }, { 0 }, { 5 } }, std = 0 }
      local value, gradient = objective:evaluate { { 2 } }
      expect.close({ 1, -1 / 3 }, { value, gradient:get(1, 1) })
    end)
  end

  it("exact is accurate to 1e-12 for d from 1 to 2,000 and |z| from 0 to 1e12", function()
    for _, row in ipairs(precise.expected_norm) do
      local dimension, norm, true_value, true_slope = table.unpack(row)
      local objective = objectives.exact { x = { { 1 } }, targets = matrix.zeros(1, dimension), std = 1 }
      local value, gradient = objective:evaluate(matrix.zeros(dimension, 1):set(1, 1, norm))
      assert(math.abs(value - true_value) <= 1e-12 * true_value, ("d %d, norm %g"):format(dimension, norm))
      assert(math.abs(gradient:get(1, 1) - true_slope) <= 1e-12 * true_slope, ("d %d, norm %g"):format(dimension, norm))
    end
  end)

  it("Equation 31 is at most Equation 34, by 11.4% at worst for d = 2", function()
    local rng, worst = pacile.rng(1), 0
    local x, targets, w = rng:normal(1, 8), rng:normal(1, 2), rng:normal(2, 8)
    for exponent = -3, 3, 0.125 do
      local problem = { x = x, targets = targets, std = 10 ^ exponent }
      local gap = 1 - objectives.exact(problem):evaluate(w) / objectives.relaxed(problem):evaluate(w)
      assert.is_true(gap >= 0)
      worst = math.max(worst, gap)
    end
    expect.close(1 - math.sqrt(math.pi) / 2, worst, 1e-6)
  end)

  for name, construct in pairs(objectives) do
    it(name .. " is the same for dense and sparse rows", function()
      local problem, w = large_problem(0.3)
      local value, gradient = construct(problem):evaluate(w)
      local sparse_value, sparse_gradient = construct(merge(problem, { x = problem.x:to_sparse() })):evaluate(w)
      expect.close(value, sparse_value)
      expect.close(gradient, sparse_gradient)
    end)

    it(name .. " keeps its own data, may overwrite w, and allocates nothing", function()
      local problem, w = large_problem(0.3)
      local objective = construct(problem)
      local _, expected = construct(problem):evaluate(w)
      problem.x:scale(0)
      problem.targets:scale(0)
      collectgarbage()
      local into = w:copy()
      objective:evaluate(into, into)
      expect.close(expected, into, 0)
      local before = collectgarbage("count")
      objective:evaluate(w, into)
      local after = collectgarbage("count")
      assert.equal(before, after)
    end)
  end

  it("both sampled gradients are unbiased, and the control variate cuts the variance", function()
    local w, count, variances = matrix.new(reference.w), 20000, {}
    local true_value, true_gradient = objectives.exact(SMALL):evaluate(w)
    for index, objective in ipairs {
      objectives.score_function(SMALL),
      objectives.control_variate(merge(SMALL, { baseline_samples = 2 })),
      objectives.control_variate(merge(SMALL, { coefficient = 0.4 })),
    } do
      local value, gradient, variance = moments(objective, w, count)
      local standard_error = math.sqrt(variance / count)
      assert.is_true(standard_error < 0.1 * true_gradient:norm())
      assert.is_true((gradient - true_gradient):norm() < 1.7 * standard_error)
      expect.close(true_value, value, 1e-3)
      variances[index] = variance
    end
    assert.is_true(variances[2] < variances[1] / 10 and variances[3] < variances[1] / 10)
  end)

  it("the control variate follows Equations 39 to 44 draw by draw", function()
    local w, x, targets = matrix.new(reference.w), matrix.new(SMALL.x), matrix.new(SMALL.targets)
    local posterior, draws = pacile.gaussian { mean = w, std = SMALL.std }, {}
    -- Each draw has its own stream, seeded four steps of SplitMix64 after the one before.
    local first_seed = pacile.rng(4):integer(0, math.maxinteger)
    for k = 1, 5 do
      local v = posterior:sample(pacile.rng(first_seed + 4 * (k - 1) * 0x9E3779B97F4A7C15))
      local norms = (targets - x * v:transpose()):row_norms()
      draws[k] = { l = norms:mean(), b = norms:dot(norms) / 9, score = posterior:score(v) }
    end
    local function centred(k, part)
      local function term(j)
        return draws[j].score * draws[j][part]
      end
      return term(k) - (term(3) + term(4) + term(5)) / 3
    end
    local covariance, variance = 0, 0
    for k = 3, 5 do
      covariance, variance = covariance + centred(k, "l"):dot(centred(k, "b")), variance + centred(k, "b"):norm() ^ 2
    end
    local a = covariance / variance
    local expected = (targets - x * w:transpose()):transpose() * x * (-2 * a / 9) + w * (2 * SMALL.lambda)
    for k = 1, 2 do
      expected:add_scaled(draws[k].score, (draws[k].l - a * draws[k].b) / 2)
    end
    local settings = merge(SMALL, { samples = 2, baseline_samples = 3, seed = 4 })
    expect.close(expected, select(2, objectives.control_variate(settings):evaluate(w)))
    expect.close(
      { { draws[1].l, draws[1].b }, { draws[2].l, draws[2].b } },
      objectives.control_variate(settings):sample_losses(w)
    )
  end)

  it("name what is wrong with their input", function()
    local function refuses(fragment, name, changes)
      expect.raises(fragment, objectives[name], merge(SMALL, changes))
    end
    refuses("targets has the shape 1 x 1", "relaxed", { targets = { { 1 } } })
    refuses("at least one row", "exact", { x = matrix.zeros(0, 3) })
    refuses("row 1", "exact", { x = { { 0 / 0 } }, targets = { { 1 } } })
    refuses("std must be a number above 0", "score_function", { std = 0 })
    refuses("lambda must be", "relaxed", { lambda = -1 })
    refuses('no setting "samples"', "relaxed", { samples = 3 })
    refuses("too many samples", "score_function", { samples = 2 ^ 31 - 1 })
    refuses("baseline_samples must be", "control_variate", { baseline_samples = 1 })
    refuses("not both", "control_variate", { baseline_samples = 3, coefficient = 1 })
    local objective, w = objectives.exact(SMALL), matrix.new(reference.w)
    expect.raises("must be 5 x 3", objective.evaluate, objective, { { 1 } })
    expect.raises("into has the shape", objective.evaluate, objective, w, matrix.zeros(3, 5))
    expect.raises("overflows", objective.evaluate, objective, w * 1e200)
    expect.raises("has no sample_losses", objective.sample_losses, objective, w)
  end)
end)
