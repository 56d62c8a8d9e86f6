-- The inequalities that certificates record, from which a reader can compute each bound again.
local bounds = require "pacile.math.bound"
local check = require "pacile.support.check"
local core = require "pacile.core"

local inequality = {}

---@param given pacile.Inequality
---@param share? number of its δ
---@return number
function inequality.evaluate(given, share)
  local settings = check.merge(given.settings)
  settings.delta = settings.delta * (share or 1)
  return bounds[given.name](settings)(given.evidence)
end

---@param delta number
---@param stake number
---@param log_risk number
---@param kl number
---@param m integer
---@return pacile.Inequality
function inequality.betting(delta, stake, log_risk, kl, m)
  local evidence = { log_risk = log_risk, kl = kl, m = m }
  return { name = "betting", settings = { delta = delta, stake = stake }, evidence = evidence }
end

---@param delta number
---@param risk number
---@param kl number
---@param m integer
---@return pacile.Inequality
function inequality.kl(delta, risk, kl, m)
  return { name = "kl", settings = { delta = delta }, evidence = { risk = risk, kl = kl, m = m } }
end

---@param errors number
---@param m integer
---@param delta number
---@return pacile.Inequality
function inequality.binomial(errors, m, delta)
  return { name = "binomial", settings = { delta = delta }, evidence = { errors = errors, m = m } }
end

---@param losses number[] the different ones
---@param counts integer[]
---@param delta number
---@return pacile.Inequality
function inequality.gaffke(losses, counts, delta)
  return { name = "gaffke", settings = { delta = delta }, evidence = { losses = losses, counts = counts } }
end

---Stakes to mix when nothing has been set aside to choose one on. Their odds u/(1 − u) run from 1/128 to 512.
---@type number[]
inequality.MIXED_STAKES = {}
for power = -7, 9, 2 do
  table.insert(inequality.MIXED_STAKES, 2 ^ power / (1 + 2 ^ power))
end

---@param delta number
---@param log_risks number[] at each of the mixed stakes
---@param m integer
---@return pacile.Inequality
function inequality.mixture(delta, log_risks, m)
  local settings = { delta = delta, stakes = inequality.MIXED_STAKES }
  return { name = "betting_mixture", settings = settings, evidence = { log_risks = log_risks, m = m } }
end

---Losses rescaled to [0, 1]. One outside the range is refused.
---@param losses pacile.Matrix
---@param range number[]
---@return pacile.Matrix
function inequality.unit_losses(losses, range)
  core.matrix.check_cells(losses, "the list of losses")
  local low, high = range[1] + 0.0, range[2] + 0.0
  local outside = losses:min() < low and losses:min() or losses:max() > high and losses:max()
  if outside then
    check.fail("a loss of %s is outside the range from %s to %s", check.show(outside), check.show(low),
      check.show(high))
  end
  return low == 0 and high == 1 and losses or (losses - low) / (high - low)
end

---The stake that would give the lowest betting bound, if m new rows had losses like these.
---@param unit pacile.Matrix losses in [0, 1], from rows that the bound will not see
---@param m integer
---@param delta number
---@return number
function inequality.best_stake(unit, m, delta)
  local best, least = 0.5, math.huge
  for half_power = -16, 20 do
    local stake = 1 / (1 + 2 ^ (-half_power / 2))
    local bound = (1 - math.exp(-core.gibbs.log_losses(unit, stake):mean() + math.log(delta) / m)) / stake
    if bound < least then
      best, least = stake, bound
    end
  end
  return best
end

---A bound on [0, 1] in the loss's own units.
---@param bound number
---@param range number[]
---@return number
function inequality.rescale(bound, range)
  local low, high = range[1] + 0.0, range[2] + 0.0
  -- The product and the sum each round to nearest, and a bound must round up.
  local rounding = (low ~= 0 or high ~= 1) and 2 ^ -51 * math.max(math.abs(low), math.abs(high)) or 0
  return math.min(high, low + (high - low) * bound + rounding)
end

return inequality
