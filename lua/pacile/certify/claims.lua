-- A certificate's claims, each as a bound on the mean of numbers in [0, 1], and those numbers for some new rows.
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local kinds = require "pacile.certify.goal.kinds"
local measure = require "pacile.certify.measure"
local stochastic = require "pacile.model.stochastic"
local subgroups = require "pacile.data.subgroups"
local wording = require "pacile.model.certificate.wording"

local claims = {}

---@class pacile.Claim
---@field bound number in [0, 1]
---@field goal? pacile.GoalCertificate unless it is about the loss
---@field subgroup? pacile.SubgroupCertificate
---@field place? integer that subgroup's

---The main bound and then each goal. With subgroups, the goals are those of each subgroup, after its bound.
---@param certificate pacile.Certificate
---@return pacile.Claim[]
function claims.list(certificate)
  local list, range, parts = {}, certificate.range, certificate.subgroups
  for place = 0, #(parts or {}) do
    local subgroup = parts and parts[place]
    local about = { subgroup = subgroup, place = subgroup and place }
    list[#list + 1] = check.merge(about,
      { bound = ((subgroup or certificate).bound - range[1]) / (range[2] - range[1]) })
    for _, own in ipairs((subgroup or not parts) and wording.goals(subgroup or certificate) or {}) do
      list[#list + 1] = check.merge(about, { goal = own, bound = kinds.to_misses(own.name, own.supported, range) })
    end
  end
  return list
end

---A mean of a claim's numbers in its own terms, such as a recall.
---@param certificate pacile.Certificate
---@param claim pacile.Claim
---@param mean number
---@return number
function claims.level(certificate, claim, mean)
  local range = certificate.range
  return claim.goal and kinds.to_level(claim.goal.name, mean, range) or range[1] + (range[2] - range[1]) * mean
end

---@param certificate pacile.Certificate
---@param claim pacile.Claim
---@return string title such as 'recall of "yes" in "north"'
---@return string level such as "at least 0.9"
function claims.in_words(certificate, claim)
  local title = claim.goal and wording.goal_title(certificate, claim.goal) or certificate.loss_title
  return title .. (claim.subgroup and " in " .. check.show(claim.subgroup.name) or ""),
    claim.goal and wording.goal_level(claim.goal)
    or "at most " .. wording.at_most((claim.subgroup or certificate).bound)
end

---@class pacile.Observed
---@field values pacile.Matrix
---@field rows? pacile.Matrix those that they are of; by default all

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
  local whole, parts, observed = { loss = { values = measure.losses(predictor.loss, outputs, aligned) } }, {}, {}
  local places = certificate.by and subgroups.of(state.schema, aligned, dataset.unseen(aligned))
  for index, claim in ipairs(claims.list(certificate)) do
    local name = claim.goal and claim.goal.name or "loss"
    if not whole[name] then
      local shares, rows = kinds.misses(name, state, aligned)
      whole[name] = { values = shares, rows = rows }
    end
    parts[name] = parts[name] or places
      and subgroups.split(places, #certificate.subgroups, whole[name].values, whole[name].rows)
    observed[index] = claim.place and parts[name][claim.place] or whole[name]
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
