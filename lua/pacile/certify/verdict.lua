-- Whether some new rows contradict a certificate: a test of each claim, with α shared among them.
local claims = require "pacile.certify.claims"
local copies = require "pacile.data.copies"
local evidence = require "pacile.certify.evidence"

---@class pacile.TestedClaim
---@field m integer the rows, or groups, that count
---@field mean? number in [0, 1], like the next
---@field lowest number that the true mean can be
---@field contradicted boolean

---While the certificate is true, the chance that any claim is called contradicted is at most α.
---@param state pacile.ModelState of a certified model
---@param aligned pacile.Data
---@param alpha number
---@param settings? pacile.UnitOptions
---@return "consistent"|"contradicted"
---@return pacile.TestedClaim[] in the order of `claims.list`
return function(state, aligned, alpha, settings)
  local listed, originals, gains = claims.list(state.certificate), copies.originals(aligned, settings or {}), {}
  for _, data in ipairs { aligned, originals and aligned:select(originals) } do
    for claim, observed in ipairs(claims.observe(state, data, 1)) do
      gains[claim] = gains[claim] or {}
      table.insert(gains[claim], evidence.of(1 - observed.values, data.groups, observed.rows))
    end
  end
  local findings, verdict = {}, "consistent"
  for claim, list in ipairs(gains) do
    local lowest = 1 - evidence.bound(list, alpha / #listed, { sequential = aligned.time ~= nil }).bound
    findings[claim] = { m = list[1].m, mean = list[1].m > 0 and 1 - list[1]:mean() or nil, lowest = lowest,
      contradicted = lowest > listed[claim].bound }
    verdict = findings[claim].contradicted and "contradicted" or verdict
  end
  return verdict, findings
end
