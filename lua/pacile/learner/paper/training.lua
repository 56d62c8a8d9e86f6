-- What Algorithms 1 to 4 share: the prior, the posterior's width, the start, the loop and the report.
local check = require "pacile.support.check"
local core = require "pacile.core"
local loop = require "pacile.math.optimize.loop"
local objectives = require "pacile.learner.paper.objectives"
local prior = require "pacile.learner.paper.prior"

local pac_bayes = {}

-- Rows that were normalised to κ exceed it by rounding.
local NORM_SLACK = 1e-12
local POWER_ITERATIONS = 20

pac_bayes.VALIDATORS = check.merge(prior.VALIDATORS, {
  posterior = check.default(prior.POSTERIOR, "wide"),
  lambda = check.non_negative,
  start = check.validator(check.matrix.expects, check.matrix.accepts, function(start, what)
    return core.matrix.frozen(core.matrix.from(start, what))
  end),
  schedule = check.callback,
  callback = loop.VALIDATORS.callback,
})

local function checked_kappa(norms, kappa)
  local largest = norms:max()
  if not kappa then
    return largest > 0 and largest or 1
  elseif largest > kappa * (1 + NORM_SLACK) then
    for row, norm in ipairs(norms:column(1)) do
      if norm > kappa * (1 + NORM_SLACK) then
        check.fail(
          "row %d has the norm %s after the feature steps, above kappa = %s; the largest is %s",
          row,
          core.format_number(norm, "g", 6),
          check.show(kappa),
          core.format_number(largest, "g", 6)
        )
      end
    end
  end
  return kappa
end

---The largest eigenvalue of the mean of x xᵀ / √β, plus 2λ. It bounds the curvature of Equation 34.
local function smoothness_of(problem, norms)
  local m, features = problem.x:shape()
  local _, dimension = problem.targets:shape()
  local shares = norms:column(1)
  for row, norm in ipairs(shares) do
    shares[row] = norm > 0 and 1 / norm or 0
  end
  local row_shares, vector, size = core.matrix.column(shares), core.rng.new(1):normal(features, 1), 0
  for _ = 1, POWER_ITERATIONS do
    vector = core.matrix.product(problem.x, core.matrix.scale_rows(problem.x * vector, row_shares), "a")
    size = vector:norm()
    if size == 0 then
      break
    end
    vector:scale(1 / size)
  end
  return size / (m * problem.std * math.sqrt(dimension)) + 2 * problem.lambda
end

---The norm of weights that would explain the targets, were the columns of x alike and uncorrelated.
local function radius_of(problem)
  local _, features = problem.x:shape()
  local radius = math.sqrt(features) * problem.targets:norm() / problem.x:norm()
  return check.positive.accepts(radius) and radius or 1
end

local function checked_start(start, zero)
  if start then
    local rows, columns = start:shape()
    local dimension, features = zero:shape()
    if rows ~= dimension or columns ~= features then
      local wanted = ("%d x %d: the loss's dimension by the features"):format(dimension, features)
      check.fail("start has the shape %d x %d, but must be %s", rows, columns, wanted)
    end
  end
  return start or zero
end

---What Theorem 10 takes in its computable form.
local function evidence_of(problem, chosen_prior, exact, weights)
  local dimension, features = weights:shape()
  local squared_norm, parameters = weights:dot(weights), dimension * features
  return {
    risk = math.max(0, exact:evaluate(weights) - problem.lambda * squared_norm),
    kl = chosen_prior:kl { posterior = problem.std, parameters = parameters, squared_norm = squared_norm },
    m = chosen_prior.m,
    parameters = parameters,
  }
end

---@class pacile.PaperReport: pacile.RunReport
---@field kappa number
---@field lambda number
---@field gap? number
---@field evidence? table

---How one algorithm minimises the problem.
---@class pacile.Plan
---@field objective pacile.Objective
---@field stepper pacile.Stepper
---@field exact_objective? pacile.Objective the exact objective, when `objective` is sampled
---@field schedule? pacile.Schedule used when the settings have none
---@field average? boolean

---What the tolerance is relative to: the gradient at zero, so that the start does not matter. A sampled run's
---tolerance is loose, and on ill-conditioned data would stop it far from the minimum; there the scale is also
---small enough to prove that the objective is within tolerance² · J(0) of it.
local function gradient_scale(plan, problem, zero)
  local value, gradient = (plan.exact_objective or plan.objective):evaluate(zero)
  local scale = gradient:norm()
  if plan.exact_objective and problem.lambda > 0 then
    scale = math.min(scale, math.sqrt(4 * problem.lambda * value))
  end
  return scale > 0 and scale or nil
end

---@param task table from pacile.learner.base
---@param settings table checked by pac_bayes.VALIDATORS, with steps and tolerance
---@param make_plan fun(problem: pacile.ObjectiveSettings, settings: table, task: pacile.Task): pacile.Plan
---@return table fitted
function pac_bayes.fit(task, settings, make_plan)
  local x, norms = core.matrix.frozen(task.x), task.x:row_norms()
  local m, features = x:shape()
  local kappa = checked_kappa(norms, settings.kappa)
  local chosen_prior = prior.new { m = m, alpha = settings.alpha, t = settings.t, kappa = kappa }
  local problem = {
    x = x,
    targets = task.loss.embed(task.y):to_dense(),
    std = chosen_prior:std(settings.posterior),
    lambda = settings.lambda or chosen_prior.lambda,
  }
  local plan, zero = make_plan(problem, settings, task), core.matrix.zeros(task.loss.dimension, features)
  ---@type pacile.RunSettings
  local run_settings = {
    steps = settings.steps,
    tolerance = settings.tolerance,
    callback = settings.callback,
    progress = settings.progress,
    schedule = settings.schedule or plan.schedule,
    average = settings.average == nil and plan.average or settings.average,
    exact_objective = plan.exact_objective,
    scale = gradient_scale(plan, problem, zero),
    smoothness = function()
      return smoothness_of(problem, norms)
    end,
    convexity = 2 * problem.lambda,
    radius = radius_of(problem),
  }
  local start = checked_start(settings.start, zero)
  local weights, report = loop.run("training", plan.stepper, plan.objective, start, run_settings)
  ---@cast report pacile.PaperReport
  report.kappa, report.lambda = kappa, problem.lambda
  -- By strong convexity, the objective is at most this far above its minimum.
  local gap = report.gradient_norm ^ 2 / (4 * problem.lambda)
  report.gap = check.number.accepts(gap) and gap or nil
  -- A κ taken from the data makes the prior depend on the data, and the theorem void.
  report.evidence = settings.kappa
    and evidence_of(problem, chosen_prior, plan.exact_objective or objectives.exact(problem), weights)
  return { head = { weights = weights }, std = problem.std, report = report }
end

return pac_bayes
