-- A certificate's claims, each as a bound on the mean of numbers in [0, 1], and those numbers for some new rows.
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local goal = require "pacile.certify.goal"
local groups = require "pacile.data.groups"
local inequality = require "pacile.certify.inequality"
local kinds = require "pacile.certify.goal.kinds"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local stochastic = require "pacile.model.stochastic"
local unlisted = require "pacile.loss.unlisted"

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
---@field values (number|false)[] for each row or group; false where it does not count
---@field binary boolean each is 0 or 1 by definition

---What each claim is about, on these rows. Where the certificate covers a sampled predictor, that one is run.
---@param state pacile.ModelState of a certified model
---@param aligned pacile.Data
---@param seed integer for the draws, along with the rows
---@return pacile.Observed[]
function claims.observe(state, aligned, seed)
  local loss, certificate, losses = protocol.of(state.loss), state.certificate, nil
  ---@cast certificate pacile.Certificate
  if certificate.predictor == "gibbs" then
    local draws = { per_row = true, rng = digest.rng(digest.rows(aligned), seed) }
    local outputs = stochastic.sample(state, aligned, draws)[1]
    losses = groups.means(unlisted.values(loss, outputs, aligned.y, dataset.unlisted(aligned)), aligned.groups)
  end
  local unit = inequality.unit_losses(losses or predict.losses(state, aligned), loss.range)
  local tally = certificate.goal and state.rule and goal.tally(state, aligned)
  return {
    { values = unit:column(1), binary = loss.binary and not aligned.groups },
    tally and { values = tally.shares(), binary = tally.errors ~= nil } or nil,
  }
end

---@param certificate? pacile.Certificate
---@param data pacile.Data
---@return string?
function claims.warning(certificate, data)
  return certificate and certificate.grouped and not data.groups
    and "the model was certified on groups, but these rows have none, so each counts as a group of its own" or nil
end

return claims
