-- The ways to bound a Gibbs risk. A route says when it applies, at which levels of noise to try it, how to move
-- the posterior's mean so as to lower its bound, and what its evidence is for a given mean.
--
-- Posterior and prior share their standard deviation s, so with D = (W − W₀)/s the KL divergence is ‖D‖²/2.
local certificate = require "pacile.model.certificate"
local check = require "pacile.support.check"
local core = require "pacile.core"
local gibbs = require "pacile.model.gibbs"
local lbfgs = require "pacile.math.optimize.lbfgs"
local sampled = require "pacile.certify.pac_bayes.sampled"
local trade_off = require "pacile.certify.pac_bayes.trade_off"

local matrix = core.matrix

---One bound to try. Everything but `features` and `y` was fixed before those rows were seen.
---@class pacile.Attempt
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
---@field optimize fun(attempt: pacile.Attempt): pacile.Matrix, number, table the mean, its bound in [0, 1], a report
---@field evidence fun(attempt: pacile.Attempt, mean: pacile.Matrix): table fields of the certificate

local STEPS = 100
-- The law of the count of wrong labels costs ℓ² a row.
local MOST_COUNTED_LABELS = 256

---A route with a closed form: its risk is a function of the chances that each label is wrong.
---@class pacile.ClosedForm
---@field inequality fun(risk: number, kl: number): pacile.Inequality
---@field risk fun(chances: pacile.Matrix): number, pacile.Matrix the mean over rows, and each chance's slope in the sum
---@field kl_weights pacile.Matrix what each label's KL divergence counts for

---Minimises the bound itself over the margins' weights, which are all that the risk depends on.
---@param attempt pacile.Attempt
---@param form pacile.ClosedForm
local function minimize(attempt, form)
  local features, to_margins = attempt.features, gibbs.margin_map(attempt.loss.labelwise, true)
  local start, norms = to_margins * attempt.prior_mean / attempt.std, features:row_norms()
  local function evaluate(shift, into)
    local margins = matrix.product(features, start + shift, "b")
    local chances, slopes = core.gibbs.error_chances(margins, norms, attempt.y)
    local risk, risk_slopes = form.risk(chances)
    local weighted = matrix.scale_rows(shift, form.kl_weights)
    local bound, by_risk, by_kl = trade_off(form.inequality, risk, weighted:dot(shift) / 2)
    local gradient = matrix.product(features, core.matrix.multiply_cells(slopes, risk_slopes), "a"):transpose()
    return bound, matrix.assign(into, gradient):scale(by_risk / attempt.m):add_scaled(weighted, by_kl)
  end
  local shift, report = lbfgs(evaluate, start * 0, { steps = STEPS, tolerance = 1e-3, progress = attempt.progress })
  return attempt.prior_mean + matrix.product(to_margins, shift, "a") * attempt.std, report.objective, report
end

---@param attempt pacile.Attempt
---@param form pacile.ClosedForm
---@param mean pacile.Matrix
local function measure(attempt, form, mean)
  local labelwise = attempt.loss.labelwise --[[@as pacile.Labelwise]]
  local chances = gibbs.error_chances(labelwise, { mean = mean, std = attempt.std }, attempt.features, attempt.y)
  local shift = gibbs.margin_map(labelwise, true) * (mean - attempt.prior_mean) / attempt.std
  local kl = matrix.scale_rows(shift, form.kl_weights):dot(shift) / 2
  return {
    inequality = form.inequality(form.risk(chances), kl),
    kl = kl,
    empirical_risk = chances:dot(gibbs.error_costs(labelwise, attempt.y)) / attempt.m,
  }
end

---@param route table its `applies` and `levels`
---@param form_of fun(attempt: pacile.Attempt): pacile.ClosedForm
---@return pacile.Route
local function closed_form(route, form_of)
  return check.merge(route, {
    optimize = function(attempt)
      return minimize(attempt, form_of(attempt))
    end,
    evidence = function(attempt, mean)
      return measure(attempt, form_of(attempt), mean)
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
}, function(attempt)
  local labelwise, largest = attempt.loss.labelwise --[[@as pacile.Labelwise]], attempt.loss.range[2]
  local costs, shares = gibbs.error_costs(labelwise, attempt.y) / largest, {}
  for label, weight in ipairs(labelwise.weights) do
    shares[label] = weight * math.max(labelwise.false_positive[label], labelwise.false_negative[label]) / largest
  end
  return {
    kl_weights = matrix.column(shares),
    risk = function(chances)
      return math.min(1, chances:dot(costs) / attempt.m), costs
    end,
    inequality = function(risk, kl)
      return certificate.kl(attempt.delta, risk, kl, attempt.m)
    end,
  }
end)

-- The count of wrong labels is Poisson-binomial, so the betting bound's log risk is exact.
local counted = closed_form({
  levels = { 0.01, 0.1 },
  applies = function(loss, has_stake)
    return has_stake and loss.counts_errors and #loss.labelwise.weights <= MOST_COUNTED_LABELS
  end,
}, function(attempt)
  return {
    kl_weights = matrix.zeros(#attempt.loss.labelwise.weights, 1) + 1,
    risk = function(chances)
      local total, slopes = core.gibbs.count_log_risk(chances, attempt.stake)
      return total / attempt.m, slopes
    end,
    inequality = function(log_risk, kl)
      return certificate.betting(attempt.delta, attempt.stake, log_risk, kl, attempt.m)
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
