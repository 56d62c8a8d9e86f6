-- The ways to bound a Gibbs risk. A route says when it applies, at which levels of noise to try it, how to move
-- the posterior's mean so as to lower its bound, and what its evidence is for a given mean.
--
-- Posterior and prior share their standard deviation s, so with D = (W − W₀)/s the KL divergence is ‖D‖²/2.
local check = require "pacile.support.check"
local core = require "pacile.core"
local gibbs = require "pacile.model.gibbs"
local inequality = require "pacile.certify.inequality"
local lbfgs = require "pacile.math.optimize.lbfgs"
local sampled = require "pacile.certify.pac_bayes.sampled"
local trade_off = require "pacile.certify.pac_bayes.trade_off"

local matrix = core.matrix

---One bound to try. Everything but `features` and `y` was fixed before those rows were seen.
---@class pacile.PosteriorProblem
---@field loss pacile.LossDefinition
---@field features pacile.Matrix
---@field y any
---@field m integer
---@field prior_mean pacile.Matrix
---@field std number
---@field delta number
---@field stake? number
---@field rng pacile.Rng
---@field progress? pacile.ProgressFunction

---@class pacile.Route
---@field applies fun(loss: pacile.LossDefinition, has_stake: boolean): boolean
---@field levels number[] standard deviations, in the prior's unit
---@field optimize fun(problem: pacile.PosteriorProblem): pacile.Matrix, number, table mean, unit bound, report
---@field evidence fun(problem: pacile.PosteriorProblem, mean: pacile.Matrix): table fields of the certificate

local STEPS = 100
-- The law of the count of wrong labels costs ℓ² a row.
local MOST_COUNTED_LABELS = 256

---A route with a closed form: its risk is a function of the chances that each label is wrong.
---@class pacile.ClosedForm
---@field inequality fun(risk: number, kl: number): pacile.Inequality
---@field risk fun(chances: pacile.Matrix): number, pacile.Matrix the mean over rows, and each chance's slope in the sum
---@field kl_weights pacile.Matrix what each label's KL divergence counts for

---Minimises the bound itself over the margins' weights, which are all that the risk depends on.
---@param problem pacile.PosteriorProblem
---@param form pacile.ClosedForm
local function minimize(problem, form)
  local features, to_margins = problem.features, gibbs.margin_map(problem.loss.labelwise, true)
  local start, norms = to_margins * problem.prior_mean / problem.std, features:row_norms()
  local function evaluate(shift, into)
    local margins = matrix.product(features, start + shift, "b")
    local chances, slopes = core.gibbs.error_probabilities(margins, norms, problem.y)
    local risk, risk_slopes = form.risk(chances)
    local weighted = matrix.scale_rows(shift, form.kl_weights)
    local bound, by_risk, by_kl = trade_off(form.inequality, risk, weighted:dot(shift) / 2)
    local gradient = matrix.product(features, core.matrix.multiply_cells(slopes, risk_slopes), "a"):transpose()
    return bound, matrix.assign(into, gradient):scale(by_risk / problem.m):add_scaled(weighted, by_kl)
  end
  local shift, report = lbfgs(evaluate, start * 0, { steps = STEPS, tolerance = 1e-3, progress = problem.progress })
  return problem.prior_mean + matrix.product(to_margins, shift, "a") * problem.std, report.objective, report
end

---@param problem pacile.PosteriorProblem
---@param form pacile.ClosedForm
---@param mean pacile.Matrix
local function measure(problem, form, mean)
  local labelwise = problem.loss.labelwise --[[@as pacile.Labelwise]]
  local chances = gibbs.error_probabilities(labelwise, { mean = mean, std = problem.std }, problem.features, problem.y)
  local shift = gibbs.margin_map(labelwise, true) * (mean - problem.prior_mean) / problem.std
  local kl = matrix.scale_rows(shift, form.kl_weights):dot(shift) / 2
  return {
    inequality = form.inequality(form.risk(chances), kl),
    kl = kl,
    empirical_risk = chances:dot(gibbs.error_costs(labelwise, problem.y)) / problem.m,
  }
end

---@param route table its `applies` and `levels`
---@param form_of fun(problem: pacile.PosteriorProblem): pacile.ClosedForm
---@return pacile.Route
local function closed_form(route, form_of)
  return check.merge(route, {
    optimize = function(problem)
      return minimize(problem, form_of(problem))
    end,
    evidence = function(problem, mean)
      return measure(problem, form_of(problem), mean)
    end,
  })
end

-- A hypothesis is one label, drawn in proportion to its largest cost, with that label's weights. So the
-- divergence is the labels' mean, not their sum.
local label_wise = closed_form({
  levels = { 0.25 },
  applies = function(loss)
    return loss.labelwise ~= nil
  end,
}, function(problem)
  local labelwise, largest = problem.loss.labelwise --[[@as pacile.Labelwise]], problem.loss.range[2]
  local costs, shares = gibbs.error_costs(labelwise, problem.y) / largest, {}
  for label, weight in ipairs(labelwise.weights) do
    shares[label] = weight * math.max(labelwise.false_positive[label], labelwise.false_negative[label]) / largest
  end
  return {
    kl_weights = matrix.column(shares),
    risk = function(chances)
      return math.min(1, chances:dot(costs) / problem.m), costs
    end,
    inequality = function(risk, kl)
      return inequality.kl(problem.delta, risk, kl, problem.m)
    end,
  }
end)

-- The count of wrong labels is Poisson-binomial, so the betting bound's log risk is exact.
local counted = closed_form({
  levels = { 0.01, 0.1 },
  applies = function(loss, has_stake)
    return has_stake and loss.counts_errors and #loss.labelwise.weights <= MOST_COUNTED_LABELS
  end,
}, function(problem)
  return {
    kl_weights = matrix.zeros(#problem.loss.labelwise.weights, 1) + 1,
    risk = function(chances)
      local total, slopes = core.gibbs.count_log_risk(chances, problem.stake)
      return total / problem.m, slopes
    end,
    inequality = function(log_risk, kl)
      return inequality.betting(problem.delta, problem.stake, log_risk, kl, problem.m)
    end,
  }
end)

---@type pacile.Route[]
return {
  label_wise,
  counted,
  {
    levels = { 0.003, 0.06 },
    applies = function(loss, has_stake)
      return not loss.labelwise or (has_stake and not counted.applies(loss, has_stake))
    end,
    optimize = sampled.optimize,
    evidence = sampled.evidence,
  },
}
