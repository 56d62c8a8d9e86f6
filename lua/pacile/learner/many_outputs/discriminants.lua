-- Linear fits from the moments of sparse targets. Each λ is a share of the features' mean variance.
local core = require "pacile.core"
local moments = require "pacile.learner.ridge.moments"
local system = require "pacile.learner.ridge.system"

local matrix = core.matrix

---@type table<string, fun(sums: pacile.Moments, lambda: number, sharpness: number): pacile.Step[]>
local discriminants = {}

---@param sums pacile.Moments
---@return pacile.RidgeSystem
local function centred(sums)
  return system.from_moments(moments.copy(sums), true)
end

---@param equations pacile.RidgeSystem
---@param lambda number
---@return pacile.RidgeFit
local function solve(equations, lambda)
  return (system.solver(equations)(lambda * math.max(0, core.linear.trace(equations.gram)) / equations.gram:shape()))
end

---@param weights pacile.Matrix
---@param means pacile.Matrix of the features
---@param at_means pacile.Matrix the outputs there
---@return pacile.Step
local function affine(weights, means, at_means)
  return { kind = "affine", weights = weights, intercept = at_means - matrix.product(means, weights, "b") }
end

---Ridge regression, with its estimates moved away from the mean by the sharpness.
function discriminants.ridge(sums, lambda, sharpness)
  local fit = solve(centred(sums), lambda)
  return { affine(fit.weights:scale(sharpness), fit.means, sums.target_sums / sums.count) }
end

---Each label's chance if its ridge estimate is Gaussian with and without the label. For a label of frequency p, an
---estimate that explains the share r of its variance has means r apart, and the variance p(1 − p)r(1 − r) about each.
---The sharpness scales the log odds.
function discriminants.labels(sums, lambda, sharpness)
  local equations, slopes, odds = centred(sums), {}, {}
  local fit = solve(equations, lambda)
  local explained = matrix.multiply_cells(equations.sides, fit.weights):row_sums():column(1)
  for label, count in ipairs(sums.target_sums:row(1)) do
    local p = (count + 0.01) / (sums.count + 0.02)
    local r = math.min(0.99, explained[label] / (sums.count * p * (1 - p)))
    slopes[label] = sharpness / (p * (1 - p) * (1 - r))
    odds[label] = sharpness * math.log(p / (1 - p)) - slopes[label] * r * (0.5 - p)
  end
  local logits = affine(matrix.scale_rows(fit.weights, matrix.column(slopes)), fit.means, matrix.new { odds })
  return { logits, { kind = "link", link = "logistic" } }
end

---Linear discriminant analysis: each class is a Gaussian about its own mean, and all share one covariance. Least
---squares on thousands of indicators would let the outer classes mask the inner ones.
function discriminants.classes(sums, lambda)
  local equations, shares, priors = centred(sums), {}, {}
  for class, count in ipairs(sums.target_sums:row(1)) do
    shares[class], priors[class] = count > 0 and 1 / count or 0, math.log(count + 0.01)
  end
  local class_means = matrix.scale_rows(equations.sides, matrix.column(shares))
  equations.gram:add_scaled(matrix.product(class_means, equations.sides, "a"), -1)
  equations.sides = class_means
  local fit = solve(equations, lambda)
  local weights = fit.weights:scale(sums.count)
  local at_means = matrix.new { priors } - matrix.multiply_cells(class_means, weights):row_sums():transpose() / 2
  return { affine(weights, fit.means, at_means), { kind = "link", link = "softmax" } }
end

return discriminants
