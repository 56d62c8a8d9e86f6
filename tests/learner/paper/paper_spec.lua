local expect = require "tests.support.expect"
local loss_cases = require "tests.support.loss_cases"
local merge = require("tests.support.tables").merge
local pacile = require "pacile"
local reference = require "tests.support.reference"

local learner, matrix, schedule = pacile.learner, pacile.matrix, pacile.schedule

local DATA = { x = reference.x, y = reference.y }
local SETTINGS = { posterior = reference.std, lambda = reference.lambda }
local PROBLEM = { x = reference.x, targets = reference.embedding, std = reference.std, lambda = reference.lambda }
local ZERO = matrix.zeros(5, 3)

local function fit(name, settings, data)
  return learner[name](merge(SETTINGS, settings or {})):fit(data or DATA)
end

local function noisy_labels(rng, x)
  local loss = pacile.loss.hamming { labels = 2 }
  return loss:decode(x * rng:normal(select(2, x:shape()), 5) + rng:normal(x:shape(), 5))
end

describe("the relaxed learner", function()
  it("reaches one optimum with every solver and default schedule, on dense and sparse rows", function()
    local optimum = pacile.optimize.lbfgs(pacile.estimator.relaxed(PROBLEM), ZERO, { tolerance = 1e-12 })
    for _, x in ipairs { DATA.x, matrix.new(DATA.x):to_sparse() } do
      for _, settings in ipairs {
        {},
        { solver = "lbfgs" },
        { solver = "reweighted" },
        { schedule = schedule.constant() },
        { schedule = schedule.polynomial(), steps = 50000 },
        { schedule = schedule.cosine(), start = reference.w },
      } do
        local model = fit("relaxed", settings, { x = x, y = DATA.y })
        assert.is_true(model.report.converged)
        expect.close(optimum, model.posterior.mean, 1e-6)
      end
    end
  end)

  it("takes Algorithm 1's step from the given start", function()
    local rates = schedule.polynomial { offset = 3, power = 1 }
    local model = fit("relaxed", { start = reference.w, steps = 1, schedule = rates })
    expect.close(matrix.new(reference.w) - matrix.new(reference.relaxed.gradient) / 4, model.posterior.mean)
    expect.close(reference.relaxed.value, model.report.history[1])
    assert.is_false(model.report.converged)
    assert.is_true(model.report.objective - fit("relaxed").report.objective <= model.report.gap)
  end)

  it("changes over to reweighting where L-BFGS crawls, and never rises", function()
    local rng = pacile.rng(1)
    local x = rng:normal(200, 30)
    local scales = matrix.identity(30)
    for column = 1, 30 do
      scales:set(column, column, 10 ^ (column / 6 - 2))
    end
    local data = { x = x * scales, y = noisy_labels(rng, x) }
    local settings = { posterior = 1e-4, lambda = 1e-6, steps = 300 }
    local report = fit("relaxed", settings, data).report
    assert.is_true(report.converged)
    assert.is_false(fit("relaxed", merge(settings, { solver = "lbfgs" }), data).report.converged)
    for step = 1, report.steps do
      assert.is_true(report.history[step + 1] <= report.history[step] * (1 + 1e-12))
    end
  end)

  it("takes its width and penalty from the prior, and reports Theorem 10's evidence", function()
    local prior = pacile.prior { m = 9, alpha = 0.4, t = 0.3, kappa = 4 }
    for _, posterior in ipairs { "unit", "wide", "prior", 0.2 } do
      local model = learner.relaxed({ alpha = 0.4, t = 0.3, kappa = 4, posterior = posterior }):fit(DATA)
      local q, report = model.posterior, model.report
      expect.close({ prior:std(posterior), prior.lambda }, { q.std, report.lambda })
      expect.close(q:kl(pacile.gaussian { mean = ZERO, std = math.sqrt(prior.variance) }), report.evidence.kl)
      local risk = pacile.estimator.exact(merge(PROBLEM, { std = q.std, lambda = 0 })):evaluate(q.mean)
      expect.close({ risk, 9, 15 }, { report.evidence.risk, report.evidence.m, report.evidence.parameters })
    end
    local report = learner.relaxed():fit(DATA).report
    expect.close(matrix.new(DATA.x):row_norms():max(), report.kappa)
    assert.is_nil(report.evidence)
  end)

  it("names a row above kappa, divergence and conflicting settings", function()
    expect.raises("row 2 has the norm", fit, "relaxed", { kappa = 1 }, { x = { { 1 }, { 2 } }, y = { { 0 }, { 1 } } })
    expect.raises("diverged", fit, "relaxed", { schedule = schedule.constant { rate = 1.1 / reference.lambda } })
    expect.raises("not both", fit, "relaxed", { schedule = schedule.constant(), solver = "lbfgs" })
    expect.raises("start has the shape 1 x 1", fit, "relaxed", { start = { { 1 } } })
    expect.raises("posterior must be", learner.relaxed, { posterior = "narrow" })
    assert.is_true(fit("relaxed", { kappa = 1, features = { pacile.features.normalize {} } }).report.converged)
  end)
end)

describe("the sampled learners", function()
  local exact = pacile.estimator.exact(PROBLEM)
  local minimum = select(2, pacile.optimize.lbfgs(exact, ZERO)).objective

  for _, name in ipairs { "score_function", "stochastic_search" } do
    it(name .. " reaches the minimum of Equation 31 with its defaults, and closer on request", function()
      for tolerance, settings in pairs { [0.1] = {}, [0.03] = { tolerance = 0.03, steps = 300000 } } do
        local model = fit(name, settings)
        assert.is_true(model.report.converged)
        expect.close(exact:evaluate(model.posterior.mean), model.report.objective)
        assert.is_true(model.report.objective - minimum <= model.report.gap)
        assert.is_true(model.report.gap <= tolerance ^ 2 * exact:evaluate(ZERO))
        assert.is_true(model.report.objective - minimum < 5 * tolerance ^ 2 * (exact:evaluate(ZERO) - minimum))
      end
    end)

    it(name .. " follows its seed", function()
      local function run(seed)
        return fit(name, { steps = 40, seed = seed, schedule = schedule.constant { rate = 0.01 } }):encode()
      end
      assert.equal(run(3), run(3))
      assert.not_equal(run(3), run(4))
    end)
  end

  it("take the paper's step when given a schedule", function()
    local run = { steps = 1, tolerance = 0, start = reference.w, schedule = schedule.constant { rate = 0.1 } }
    for name, objective in pairs { score_function = "score_function", stochastic_search = "control_variate" } do
      local _, gradient = pacile.estimator[objective](merge(PROBLEM, { samples = 7 })):evaluate(reference.w)
      expect.close(matrix.new(reference.w) - gradient * 0.1, fit(name, merge(run, { samples = 7 })).posterior.mean)
    end
  end)

  it("never end above their start by default, however noisy the gradients", function()
    local report = fit("score_function", { posterior = 1e-4, samples = 1, steps = 200 }).report
    assert.is_false(report.converged)
    assert.is_true(report.objective <= pacile.estimator.exact(merge(PROBLEM, { std = 1e-4 })):evaluate(ZERO))
  end)
end)

describe("the KDE learner", function()
  it("is ridge, and predicts the output whose features are nearest (Equation 46)", function()
    local loss, model = pacile.loss.hamming { labels = 2 }, learner.kde({ lambda = reference.lambda }):fit(DATA)
    expect.close(reference.ridge_scores, model:scores(DATA.x))
    local outputs = { { 0, 0 }, { 0, 1 }, { 1, 0 }, { 1, 1 } }
    for row, x in ipairs(DATA.x) do
      local function distance(y)
        return (loss:embed { y } - model:scores { x }):norm()
      end
      local predicted = model:predict_one(x)
      for _, y in ipairs(outputs) do
        assert.is_true(distance(predicted) <= distance(y))
      end
      assert.is_true(loss:value(predicted, DATA.y[row]) <= 2 * distance(DATA.y[row]) ^ 2)
    end
  end)

  it("minimises the repaired Theorem 24, and gives its evidence only where the theorem applies", function()
    local settings = { variance = 0.05, features = { pacile.features.normalize {} } }
    local function exponent(changes)
      local evidence = learner.kde(merge(settings, changes)):fit(DATA).report.evidence
      local terms = pacile.bound.kde({ delta = 0.05, variance = 0.05 }):terms(evidence)
      return terms.empirical + terms.complexity
    end
    assert.is_true(exponent {} < math.min(exponent { lambda = 0.55 }, exponent { lambda = 0.56 }))
    assert.is_nil(learner.kde():fit(DATA).report.evidence)
    assert.is_nil(learner.kde(merge(settings, { loss = pacile.loss.f1 { labels = 2 } })):fit(DATA).report.evidence)
  end)
end)

describe("the paper's learners", function()
  for _, name in ipairs { "relaxed", "score_function", "stochastic_search", "kde" } do
    it(name .. " learns with every loss, and its model survives saving", function()
      for _, case in ipairs(loss_cases) do
        local data = { x = { { 1, 0 }, { 0, 1 } }, y = { case.answers[2], case.answers[#case.answers] } }
        local settings = name == "kde" and {} or { posterior = 0.5, steps = 5000 }
        local model = learner[name](merge(settings, { loss = case.loss, lambda = 0.01 })):fit(data)
        local ridge = learner.ridge({ loss = case.loss, lambda = 0.01, intercept = false }):fit(data)
        assert(model:risk(data) <= ridge:risk(data) + 1e-12, case.name)
        local loaded = assert(pacile.decode(model:encode(), { loss = model.loss }))
        expect.close(model:scores(data.x), loaded:scores(data.x), 0)
      end
    end)

    it(name .. " copes with rows of zeros, a single row and extreme scales", function()
      local settings = name == "kde" and {} or { steps = 50 }
      for _, x in ipairs { { { 0, 0 } }, { { 3, 3 } }, { { 1e-100, 0 } }, { { 1e100, 1 } } } do
        local model = learner[name](settings):fit { x = x, y = { { 1, 0 } } }
        assert.is_true(model:surrogate_risk { x = x, y = { { 1, 0 } } } <= 2 + 1e-12)
      end
    end)
  end
end)
