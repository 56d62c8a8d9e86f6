-- The prior N(0, t σ² I) of Theorem 10, with σ² = m^(1 − 2α) / κ², and what sections 4.3 to 4.6 derive from it.
local check = require "pacile.support.check"
local core = require "pacile.core"
local sealed = require "pacile.support.sealed"

local prior = {}

---@alias pacile.PosteriorChoice "unit"|"wide"|"prior"|number

---@class pacile.PenaltySettings
---@field parameters integer N
---@field target_norm number the supremum of ‖g*(x)‖
---@field squared_norm? number ‖W‖²; by default `target_norm`², as in Equation 29
---@field posterior? pacile.PosteriorChoice "unit" by default, as in Equation 29

---@class pacile.Prior
---@field m integer as given
---@field alpha number as given
---@field t number as given
---@field kappa number as given
---@field ceiling number σ²
---@field variance number the prior's, tσ²
---@field lambda number 1 / (2 t σ² m^α)
---@field threshold? number the t₀ of Equation 28, when σ² > 1
---@field best_posterior "unit"|"wide" the one with the smaller KL
local Prior = {}

prior.VALIDATORS = {
  alpha = check.default(check.number_where("a number above 0 and at most 1", function(alpha)
    return alpha > 0 and alpha <= 1
  end), 0.5),
  t = check.default(check.probability, 0.5),
  kappa = check.positive,
}
prior.POSTERIOR = check.either(check.one_of("unit", "wide", "prior"), check.positive)

local VALIDATORS = check.merge(prior.VALIDATORS, {
  m = check.required(check.whole(1, 1 << 53)),
  kappa = check.required(check.positive),
})
local KL_VALIDATORS = {
  parameters = check.required(check.whole(1, 1 << 53)),
  squared_norm = check.default(check.non_negative, 0),
  posterior = check.required(prior.POSTERIOR),
}
local EPSILON_VALIDATORS = {
  parameters = check.required(check.whole(6, 1 << 53)),
  target_norm = check.required(check.non_negative),
}
local PENALTY_VALIDATORS = check.merge(EPSILON_VALIDATORS, {
  squared_norm = check.non_negative,
  posterior = check.default(prior.POSTERIOR, "unit"),
})

local function derive(m, alpha, t, kappa)
  local ceiling = m ^ (1 - 2 * alpha) / kappa ^ 2
  local state = { m = m, alpha = alpha, t = t, kappa = kappa, ceiling = ceiling, variance = t * ceiling }
  state.lambda = 1 / (2 * state.variance * m ^ alpha)
  state.threshold = ceiling > 1 and (ceiling - 1) / ceiling / math.log(ceiling) or nil
  state.best_posterior = state.threshold and t < state.threshold and "unit" or "wide"
  return state
end

local function std_of(state, posterior)
  local variance = ({ unit = 1, wide = state.ceiling, prior = state.variance })[posterior]
  return variance and math.sqrt(variance) or posterior
end

local function centred(std)
  return core.gaussian.new { mean = { { 0 } }, std = std }
end

local function kl_of(state, posterior, parameters, squared_norm)
  local each = centred(std_of(state, posterior)):kl(centred(math.sqrt(state.variance)))
  return parameters * each + squared_norm / (2 * state.variance)
end

local function epsilon_of(state, given)
  -- ε depends on neither δ nor the risk.
  local settings = { delta = 0.5, alpha = state.alpha, t = state.t, target_norm = given.target_norm }
  local evidence = { risk = 0, kl = 0, m = state.m, parameters = given.parameters }
  return core.bound.absolute_regression(settings):terms(evidence).epsilon
end

local function penalty_of(state, given)
  local kl = kl_of(state, given.posterior, given.parameters, given.squared_norm or given.target_norm ^ 2)
  return kl / state.m ^ state.alpha + epsilon_of(state, given)
end

---Scans the odds of t over all that doubles resolve, then scans ever finer around the best.
local function minimise_over_t(cost)
  local best, least, spacing, count = 0, math.huge, 1, 36
  while spacing > 1e-9 do
    local centre = best
    for k = -count, count do
      local log_odds = math.min(centre + k * spacing, 36)
      local value = cost(1 / (1 + math.exp(-log_odds)))
      if value < least then
        best, least = log_odds, value
      end
    end
    spacing, count = spacing / 4, 4
  end
  return 1 / (1 + math.exp(-best)), least
end

local class = sealed.class {
  name = "prior",
  fields = { "m", "alpha", "t", "kappa", "ceiling", "variance", "lambda", "threshold", "best_posterior" },
  methods = Prior,
  describe = function(state)
    local variance, lambda = core.format_number(state.variance, "g", 6), core.format_number(state.lambda, "g", 6)
    return ("prior with variance %s and lambda %s"):format(variance, lambda)
  end,
}

---The posterior's standard deviation: 1, σ, √t σ, or the number given.
---@param posterior pacile.PosteriorChoice
---@return number
function Prior:std(posterior)
  return std_of(class.state(self), check.value("prior:std: the posterior", posterior, prior.POSTERIOR))
end

---The posterior's divergence from this prior: K_U (Equation 25) for "unit" and K_W (Equation 26) for "wide".
---@param settings {posterior: pacile.PosteriorChoice, parameters: integer, squared_norm?: number}
---@return number
function Prior:kl(settings)
  local state, given = class.state(self), check.settings("prior:kl", settings, KL_VALIDATORS)
  return kl_of(state, given.posterior, given.parameters, given.squared_norm)
end

---ε of Equation 22.
---@param settings {parameters: integer, target_norm: number}
---@return number
function Prior:epsilon(settings)
  return epsilon_of(class.state(self), check.settings("prior:epsilon", settings, EPSILON_VALIDATORS))
end

---ε′ = KL / m^α + ε of Equation 29.
---@param settings pacile.PenaltySettings
---@return number
function Prior:penalty(settings)
  return penalty_of(class.state(self), check.settings("prior:penalty", settings, PENALTY_VALIDATORS))
end

---The t that minimises ε′ at this prior's m, α and κ.
---@param settings pacile.PenaltySettings
---@return number t
---@return number penalty
function Prior:best_t(settings)
  local state, given = class.state(self), check.settings("prior:best_t", settings, PENALTY_VALIDATORS)
  return minimise_over_t(function(t)
    return penalty_of(derive(state.m, state.alpha, t, state.kappa), given)
  end)
end

---Theorem 10's prior N(0, tσ²I), for α in (0, 1] and t in (0, 1). Both are 0.5 by default.
---@param settings {m: integer, kappa: number, alpha?: number, t?: number}
---@return pacile.Prior
function prior.new(settings)
  local given = check.settings("prior", settings, VALIDATORS)
  local state = derive(given.m, given.alpha, given.t, given.kappa)
  if not (check.positive.accepts(state.variance) and check.positive.accepts(state.lambda)) then
    check.fail("the prior's variance overflows or vanishes at kappa = %s: rescale x", check.show(given.kappa))
  end
  return class.new(state)
end

return prior
