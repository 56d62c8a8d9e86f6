-- The paper's experiments on emotions, against values from NumPy and SciPy.
local emotions = require "examples.figures.emotions"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"

local it_with_data = public_sets.spec(it, pending)

describe("the paper on emotions", function()
  local data, targets
  if public_sets.folder then
    data, targets = emotions.read()
  end
  local std, lambda = emotions.conventions.text(0.5, 0.5)
  local problem = { x = data and data.x, targets = targets, std = std, lambda = lambda }

  it_with_data("has the known minima of Equation 34, which Algorithm 1 and each solver reach", function()
    for posterior, known in pairs {
      wide = { 1.9573181974, 1.9304928762, 0.490338, 0.261664 },
      prior = { 1.7047689930, 1.6874932849, 0.484505, 0.260821 },
    } do
      for _, settings in ipairs { {}, { solver = "reweighted" }, { schedule = pacile.schedule.polynomial() } } do
        settings.kappa, settings.posterior = 22, posterior
        local model = pacile.learner.relaxed(settings):fit(data)
        local report, q = model.report, model.posterior
        assert.is_true(report.converged)
        expect.close(19.875498, report.lambda, 1e-7)
        expect.close(known[1], report.objective)
        expect.close(known[2], emotions.least_objective(data, targets, q.std, report.lambda, { q.mean }))
        expect.close({ known[3], known[4] }, { model:gibbs_risk(data), model:risk(data) }, 1e-6)
        local theorem = { delta = 0.05, alpha = 0.5, t = 0.5, target_norm = math.sqrt(2), c_delta = math.sqrt(2) }
        assert.is_true(pacile.bound.excess_risk(theorem)(report.evidence) > 4)
      end
    end
  end)

  it_with_data("has the known ridge regressor", function()
    local model = pacile.learner.kde({ lambda = 0.01 }):fit(data)
    expect.close({ 521 / 3558, 1.8998819268 }, { model:risk(data), model.posterior.mean:norm() ^ 2 })
  end)

  it_with_data("gives the published Figures 7 and 8", function()
    local ridges = emotions.ridge_candidates(data, targets, "published")
    for _, cell in ipairs {
      { 1e-4, 0.5, "18.97", "17.74" },
      { 0.1, 0.8, "10.07", "8.03" },
      { 0.3, 0.5, "388.1", "1.47" },
      { 0.5, 0.5, "17835", "1.41" },
    } do
      local s, weight = emotions.conventions.published(cell[1], cell[2])
      local rates = { 1e-8, 1e-4, 1e-3, 1e-2 }
      for k, candidates in ipairs {
        ridges,
        emotions.descent_candidates(data, pacile.learner.relaxed, 1000, rates, s, weight),
      } do
        local decimals = #(cell[2 + k]:match("%.(%d+)") or "")
        local value = emotions.least_objective(data, targets, s, weight, candidates)
        assert.equal(cell[2 + k], ("%." .. decimals .. "f"):format(value))
      end
    end
  end)

  it_with_data("sees Algorithm 4 reach the minimum of Equation 31", function()
    local _, best = pacile.optimize.lbfgs(pacile.estimator.exact(problem), pacile.matrix.zeros(13, 73))
    local report = pacile.learner.stochastic_search({ kappa = 22, tolerance = 0.25 }):fit(data).report
    assert.is_true(report.converged)
    expect.close(best.objective, report.objective, 4e-4)
    assert.is_true(report.objective - best.objective < 0.07 * (best.history[1] - best.objective))
  end)

  it_with_data("sees the control variate cut the gradient's variance several hundredfold", function()
    local w = pacile.learner.relaxed({ kappa = 22 }):fit(data).posterior.mean
    local _, truth = pacile.estimator.exact(problem):evaluate(w)
    local function variance(name)
      local objective, sum = pacile.estimator[name](problem), 0
      for _ = 1, 100 do
        sum = sum + (select(2, objective:evaluate(w)) - truth):norm() ^ 2
      end
      return sum / 100
    end
    assert.is_true(variance("score_function") > 400 * variance("control_variate"))
  end)
end)
