-- A certificate's claims, each as a bound on the mean of numbers in [0, 1], and those numbers for some new rows.
local core = require "pacile.core"
local digest = require "pacile.data.digest"
local kinds = require "pacile.certify.goal.kinds"
local measure = require "pacile.certify.measure"
local stochastic = require "pacile.model.stochastic"
local sweep = require "pacile.certify.goal.sweep"

local claims = {}

---The main bound, and then the goal's if there is one.
---@param certificate pacile.Certificate
---@return number[]
function claims.bounds(certificate)
  local found, range = certificate.goal, certificate.range
  return {
    (certificate.bound - range[1]) / (range[2] - range[1]),
    found and kinds.to_misses(found.name, found.supported, range),
  }
end

---A mean of the goal's numbers as a level, such as a recall.
---@param certificate pacile.Certificate
---@param misses number
---@return number
function claims.goal_level(certificate, misses)
  return kinds.to_level(certificate.goal.name, misses, certificate.range)
end

---@class pacile.Observed
---@field values number[]
---@field rows? integer[] those that they are of; by default all

---What each claim is about, on these rows. Where the certificate covers a sampled predictor, that one is run.
---@param state pacile.ModelState of a certified model
---@param aligned pacile.Data
---@param seed integer for the draws, along with the rows
---@return pacile.Observed[]
function claims.observe(state, aligned, seed)
  local predictor, certificate = measure.predictor(state), state.certificate --[[@as pacile.Certificate]]
  local outputs = certificate.predictor == "gibbs"
    and stochastic.sample(state, aligned,
      { per_row = true, rng = digest.rng(core.digest.total(digest.rows(aligned)), seed) })[1]
    or predictor.outputs({ data = aligned } --[[@as any]])
  local observed = { { values = measure.losses(predictor.loss, outputs, aligned) } }
  if certificate.goal and state.rule then
    local shares, rows = sweep.at(kinds.items(state.rule.goal, state, aligned), state.rule.threshold)
    observed[2] = { values = shares, rows = rows }
  end
  return observed
end

---@param certificate? pacile.Certificate
---@param data pacile.Data
---@return string?
function claims.warning(certificate, data)
  return certificate and certificate.grouped and not data.groups
    and "the model was certified on groups, but these rows have none, so each counts as a group of its own" or nil
end

return claims
