-- The four ways to the value and gradient of Equation 31, from their settings.
local check = require "pacile.support.check"
local core = require "pacile.core"

local objectives = {}

local DEFAULT_SAMPLES = 20
local DEFAULT_BASELINE_SAMPLES = 5

---@class pacile.ObjectiveSettings
---@field x pacile.Rows the rows, which it copies
---@field targets pacile.Rows a row for each
---@field std number the posterior's standard deviation
---@field lambda? number 0 by default

---@class pacile.SampledObjectiveSettings: pacile.ObjectiveSettings
---@field samples? integer M, 20 by default
---@field rng? pacile.Rng the source of the draws
---@field seed? integer for a generator of its own, when `rng` is left out

---@class pacile.ControlVariateSettings: pacile.SampledObjectiveSettings
---@field baseline_samples? integer M′, 5 by default
---@field coefficient? number a fixed â, in place of the M′ draws

local VALIDATORS = {
  x = check.required(check.matrix),
  targets = check.required(check.matrix),
  std = check.required(check.non_negative),
  lambda = check.default(check.non_negative, 0),
}

local SAMPLED_VALIDATORS = check.merge(VALIDATORS, {
  std = check.required(check.positive),
  samples = check.default(check.count, DEFAULT_SAMPLES),
  rng = check.rng,
  seed = check.seed,
})

local CONTROL_VARIATE_VALIDATORS = check.merge(SAMPLED_VALIDATORS, {
  baseline_samples = check.whole(2),
  coefficient = check.number,
})

---Equation 34, an upper bound on Equation 31.
---@param settings pacile.ObjectiveSettings
---@return pacile.Objective
function objectives.relaxed(settings)
  local given = check.settings("estimator.relaxed", settings, VALIDATORS)
  return core.objective.relaxed(given.x, given.targets, given.std, given.lambda)
end

---Equation 31 in closed form.
---@param settings pacile.ObjectiveSettings
---@return pacile.Objective
function objectives.exact(settings)
  local given = check.settings("estimator.exact", settings, VALIDATORS)
  return core.objective.exact(given.x, given.targets, given.std, given.lambda)
end

local function sampled(construct, given, baseline_samples, coefficient)
  local rng = given.rng or core.rng.new(given.seed)
  return construct(given.x, given.targets, given.std, given.lambda, given.samples, rng, baseline_samples, coefficient)
end

---Equation 35: unbiased estimates from M draws.
---@param settings pacile.SampledObjectiveSettings
---@return pacile.Objective
function objectives.score_function(settings)
  local given = check.settings("estimator.score_function", settings, SAMPLED_VALIDATORS)
  return sampled(core.objective.score_function, given, 0, 0)
end

---Equation 43: unbiased estimates, with the squared error as a control variate.
---@param settings pacile.ControlVariateSettings
---@return pacile.Objective
function objectives.control_variate(settings)
  local given = check.settings("estimator.control_variate", settings, CONTROL_VARIATE_VALIDATORS)
  if not given.coefficient then
    return sampled(core.objective.control_variate, given, given.baseline_samples or DEFAULT_BASELINE_SAMPLES, 0)
  elseif given.baseline_samples then
    check.fail("estimator.control_variate takes a fixed coefficient or baseline_samples to estimate it, not both")
  end
  return sampled(core.objective.control_variate, given, 0, given.coefficient)
end

return objectives
