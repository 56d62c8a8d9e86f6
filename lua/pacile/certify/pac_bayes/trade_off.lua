-- A bound with its slopes in the empirical risk and in the KL divergence: what one is worth in terms of the other.
-- They only steer a search, so differences serve, and any inequality can be minimised.
local inequality = require "pacile.certify.inequality"

local STEP = 1e-6

---@param inequality_for fun(risk: number, kl: number): pacile.Inequality
---@param risk number
---@param kl number
---@return number bound
---@return number by_risk
---@return number by_kl
return function(inequality_for, risk, kl)
  local bound = inequality.evaluate(inequality_for(risk, kl))
  -- Step toward the middle, which stays inside every bound's conditions.
  local risk_step, kl_step = risk > STEP and -STEP / 100 or STEP / 100, STEP * (1 + kl)
  local by_risk = (inequality.evaluate(inequality_for(risk + risk_step, kl)) - bound) / risk_step
  return bound, by_risk, (inequality.evaluate(inequality_for(risk, kl + kl_step)) - bound) / kl_step
end
