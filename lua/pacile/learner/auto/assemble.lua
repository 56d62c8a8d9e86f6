-- Turns members into a fit.
local batch = require "pacile.math.batch"
local blend = require "pacile.learner.auto.blend"
local check = require "pacile.support.check"
local core = require "pacile.core"
local costs = require "pacile.learner.auto.costs"
local head = require "pacile.model.head"
local samples = require "pacile.learner.sample"
local stacking = require "pacile.learner.auto.stacking"
local steps = require "pacile.features.steps"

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
---@param most_bytes number
---@return pacile.Member[] chosen
---@return number[] weights
local function choose(sample, members, most_bytes)
  local compared = blend.compare(sample, members)
  local places, weights = blend.weigh(compared, blend.affordable(compared, members, most_bytes))
  return batch.select(members, places), batch.select(weights, places)
end

---@class pacile.WeightedSum
---@field steps pacile.Step[] that give the members' estimates side by side
---@field weights number[]
---@field centred pacile.Matrix its held-out estimates, less the mean
---@field mean pacile.Matrix
---@field rest number the weight that is left for the mean

---@param sample pacile.Sample
---@param members pacile.Member[]
---@param weights number[]
---@return pacile.WeightedSum
local function weighted_sum(sample, members, weights)
  local mean, held, total, branches = sample.targets:column_means(), members[1].held * 0, 0, {}
  for index, member in ipairs(members) do
    held, total, branches[index] = held:add_scaled(member.held, weights[index]), total + weights[index], member.steps
  end
  return { steps = { { kind = "joined", branches = branches } }, weights = weights, mean = mean, rest = 1 - total,
    centred = matrix.add_row(held, mean * -total) }
end

---The sum, blended with a second stage that takes its estimates, if that repays its price.
---@param sample pacile.Sample
---@param sum pacile.WeightedSum
---@return pacile.WeightedSum?
local function stacked(sample, sum)
  local first = { steps = {}, held = matrix.add_row(sum.centred:copy(), sum.mean) }
  local second = stacking(sample, first.held)
  if not second then
    return nil
  end
  local summing = samples.summing(sum.weights, (select(2, sum.mean:shape()))):to_dense()
  local before = steps.chain(sum.steps, { { kind = "affine", weights = summing, intercept = sum.mean * sum.rest } })
  local spare = sample.most_bytes < math.huge and sample.most_bytes - costs.bytes(before) or math.huge
  local chosen, weights = choose(sample, { first, second }, spare)
  local both = chosen[#chosen] == second and weighted_sum(sample, chosen, weights)
  return both and check.merge(both, { steps = steps.chain(before, both.steps) }) or nil
end

---@param sample pacile.Sample
---@param sum pacile.WeightedSum
---@return pacile.Fit
local function fit_of(sample, sum)
  local sharpened = {}
  local sharpness, held_out = sharpen(sample, sum.centred, sum.mean, 1)
  for index, weight in ipairs(sum.weights) do
    sharpened[index] = weight * sharpness
  end
  return {
    steps = sum.steps,
    head = samples.head(sample, sharpened, sum.mean * (1 - (1 - sum.rest) * sharpness)),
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
  local chosen, weights = choose(sample, members, sample.most_bytes)
  for _, member in ipairs(chosen) do
    member.steps = member.refit and member.refit() or member.steps
  end
  local sum, reports = weighted_sum(sample, chosen, weights), {}
  -- A member with no rival is a kernel that the user asked for.
  local stack = #members > 1 and stacked(sample, sum) or nil
  local first = chosen[1] --[[@as pacile.RidgeMember]]
  local is_ridge = #chosen == 1 and first.features and not stack
  for index, member in ipairs(chosen) do
    reports[index] = check.merge(member.report, { name = member.name, weight = is_ridge and 1 or weights[index] })
  end
  local fit = is_ridge and assemble.ridge(sample, first.plain or first) or fit_of(sample, stack or sum)
  fit.report = check.merge(leading_ridge(reports, ridge_report or {}),
    { sharpness = fit.report.sharpness, stacking = stack and stack.weights[#stack.weights], members = reports })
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
