-- Whether some new rows contradict a certificate: a test of each claim, with α shared among them.
local claims = require "pacile.certify.claims"
local inequality = require "pacile.certify.inequality"
local sweep = require "pacile.certify.goal.sweep"

---@class pacile.TestedClaim
---@field m integer the rows, or groups, that count
---@field mean? number in [0, 1], like the next
---@field lowest number that the true mean can be
---@field contradicted boolean

---While the certificate is true, the chance that any claim is called contradicted is at most α.
---@param state pacile.ModelState of a certified model
---@param aligned pacile.Data
---@param alpha number
---@return "consistent"|"contradicted"
---@return pacile.TestedClaim[] for the main bound, and then for the goal
return function(state, aligned, alpha)
  local bounds, findings, verdict = claims.bounds(state.certificate), {}, "consistent"
  for index, observed in ipairs(claims.observe(state, aligned, 1)) do
    local values, share = sweep.counted(observed.values), alpha / #bounds
    local gains, m = values and -values + 1, values and values:shape() or 0
    local lowest = gains and 1 - inequality.evaluate(observed.binary and inequality.binomial(gains:sum(), m, share)
      or inequality.of_losses(gains, share)) or 0
    findings[index] = { m = m, mean = values and values:mean(), lowest = lowest, contradicted = lowest > bounds[index] }
    verdict = findings[index].contradicted and "contradicted" or verdict
  end
  return verdict, findings
end
