-- Turns members into a fit.
local batch = require "pacile.math.batch"
local blend = require "pacile.learner.auto.blend"
local check = require "pacile.support.check"
local core = require "pacile.core"
local head = require "pacile.model.head"
local samples = require "pacile.learner.sample"

local matrix = core.matrix

local assemble = {}

-- Least squares shrinks estimates toward the mean, which suits its own error but not a decision. These factors
-- undo some of that. For labels it amounts to moving each threshold toward the label's frequency.
local SHARPNESS = { 1.2, 1.5, 2 }

---@param sample pacile.Sample
---@param centred pacile.Matrix held-out estimates, less the mean
---@param mean pacile.Matrix
---@param doubt number by how many standard errors a factor must lower the loss
---@return number sharpness
---@return pacile.HeldOut
local function sharpen(sample, centred, mean, doubt)
  local plain = samples.held_out(sample, matrix.add_row(centred:copy(), mean))
  local best, chosen, most = plain, 1, 0
  for _, sharpness in ipairs(SHARPNESS) do
    local held_out = samples.held_out(sample, matrix.add_row(centred * sharpness, mean))
    local gains = plain.losses - held_out.losses
    local gain = gains:sum() - doubt * gains:norm()
    if gain > most then
      best, chosen, most = held_out, sharpness, gain
    end
  end
  return chosen, best
end

---A ridge regression on its own needs no blend: its weights are the model's.
---@param sample pacile.Sample
---@param member pacile.RidgeMember
---@return pacile.Fit
function assemble.ridge(sample, member)
  local mean = sample.targets:column_means()
  local sharpness, held_out = sharpen(sample, matrix.add_row(member.held:copy(), -mean), mean, 0)
  local intercept = member.fit.intercept * sharpness + mean * (1 - sharpness)
  local fit = { weights = member.fit.weights * (sharpness * sample.unit), intercept = intercept * sample.unit }
  return {
    steps = member.features,
    head = head.new(fit, sample.coordinates),
    held_out = held_out,
    report = check.merge(member.report, { sharpness = sharpness }),
  }
end

---@param sample pacile.Sample
---@param members pacile.Member[]
---@param weights number[]
---@return pacile.Fit
local function weighted_sum(sample, members, weights)
  local mean = sample.targets:column_means()
  local held, total, branches, sharpened = members[1].held * 0, 0, {}, {}
  for index, member in ipairs(members) do
    held, total, branches[index] = held:add_scaled(member.held, weights[index]), total + weights[index], member.steps
  end
  local sharpness, held_out = sharpen(sample, matrix.add_row(held, mean * -total), mean, 1)
  for index, weight in ipairs(weights) do
    sharpened[index] = weight * sharpness
  end
  return {
    steps = { { kind = "joined", branches = branches } },
    head = samples.head(sample, sharpened, mean * (1 - total * sharpness)),
    held_out = held_out,
    report = { sharpness = sharpness },
  }
end

---The settings of the ridge regression with the most weight.
---@param reports table[] the members'
---@param otherwise table the report to take them from if there is none
---@return table
local function leading_ridge(reports, otherwise)
  local best
  for _, report in ipairs(reports) do
    best = report.kernel and not (best and best.weight >= report.weight) and report or best
  end
  best = best or otherwise
  return { kernel = best.kernel, gamma = best.gamma, scaling = best.scaling, lambda = best.lambda }
end

---The best blend of some of the members.
---@param sample pacile.Sample
---@param members pacile.Member[]
---@param ridge_report? table whose settings to report if no ridge regression has a weight
---@return pacile.Fit
---@return pacile.Member[] chosen
function assemble.blend(sample, members, ridge_report)
  local compared = blend.compare(sample, members)
  local places, weights = blend.weigh(compared, blend.affordable(compared, members, sample.most_bytes))
  local chosen, reports = batch.select(members, places), {}
  local is_ridge = #chosen == 1 and chosen[1].features
  weights = is_ridge and { 1 } or batch.select(weights, places)
  for index, member in ipairs(chosen) do
    member.steps = member.refit and member.refit() or member.steps
    reports[index] = check.merge(member.report, { name = member.name, weight = weights[index] })
  end
  local fit = is_ridge and assemble.ridge(sample, chosen[1].plain or chosen[1]) or weighted_sum(sample, chosen, weights)
  fit.report = check.merge(leading_ridge(reports, ridge_report or {}), { sharpness = fit.report.sharpness })
  fit.report.members = reports
  return fit, chosen
end

---@param sample pacile.Sample
---@param selection pacile.Step of no column
---@return pacile.Fit
function assemble.constant(sample, selection)
  local mean = sample.targets:column_means() * sample.unit
  return {
    steps = { selection },
    head = head.new({ weights = matrix.zeros(select(2, mean:shape()), 0), intercept = mean }, sample.coordinates),
    report = { kernel = "constant" },
  }
end

return assemble
