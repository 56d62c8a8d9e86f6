-- Linear fits from sums over rows, for sparse targets: no matrix has a cell for each row and output.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local report_progress = require "pacile.support.progress"
local steps = require "pacile.features.steps"

local linear, matrix = core.linear, core.matrix

local sums = {}

local BLOCK_ROWS = 2048

---@class pacile.OutputSums
---@field rows integer
---@field gram pacile.Matrix Σ x xᵀ
---@field cross pacile.Matrix Σ t xᵀ, a row for each output
---@field features pacile.Matrix Σ x
---@field targets pacile.Matrix Σ t

---@param pipeline pacile.Step[]
---@param x pacile.Matrix
---@param targets pacile.Matrix sparse
---@param rows integer[]
---@param earlier? pacile.OutputSums of other rows, to add to in place
---@param progress? pacile.ProgressFunction
---@return pacile.OutputSums
function sums.add(pipeline, x, targets, rows, earlier, progress)
  local total = earlier or { rows = 0 } ---@type table
  for first = 1, #rows, BLOCK_ROWS do
    report_progress(progress, "summing rows", first - 1, #rows)
    local block = batch.slice(rows, first, math.min(first + BLOCK_ROWS - 1, #rows))
    local features, own = steps.apply(pipeline, x:select_rows(block)), targets:select_rows(block)
    for name, part in next, {
      gram = matrix.product(features, features, "a"),
      cross = matrix.product(own, features, "a"),
      features = features:column_sums(),
      targets = own:column_sums(),
    } do
      total[name] = total[name] and total[name]:add_scaled(part) or part
    end
    total.rows = total.rows + #block
  end
  return total
end

---@param scatter pacile.Matrix it is used up
---@param lambda number as a share of the features' mean variance
---@param sides pacile.Matrix
---@param total pacile.OutputSums
---@return pacile.Matrix
local function solve(scatter, lambda, sides, total)
  -- The second term outweighs the rounding errors of centring.
  local shift = lambda * math.max(0, linear.trace(scatter)) / scatter:shape() + 1e-11 * linear.trace(total.gram)
  local factor = linear.cholesky(scatter, shift > 0 and shift or 1)
  return linear.triangular_solve(factor, linear.triangular_solve(factor, sides, false), true)
end

---@param total pacile.OutputSums
---@param lambda number
---@return pacile.Matrix weights of ridge regression
---@return pacile.Matrix centred the cross products about the means
local function regress(total, lambda)
  local mean = total.features / total.rows
  local centred = total.cross - matrix.product(total.targets, mean, "a")
  return solve(total.gram - matrix.product(mean, total.features, "a"), lambda, centred:copy(), total), centred
end

---@param total pacile.OutputSums
---@param weights pacile.Matrix
---@param at_mean pacile.Matrix the outputs at the mean of the features
---@return pacile.Step
local function affine(total, weights, at_mean)
  local intercept = at_mean - matrix.product(total.features / total.rows, weights, "b")
  return { kind = "affine", weights = weights, intercept = intercept }
end

---Ridge regression, with its estimates moved away from the mean by a factor.
---@param total pacile.OutputSums
---@param lambda number
---@param sharpness number
---@return pacile.Step[]
function sums.ridge(total, lambda, sharpness)
  return { affine(total, regress(total, lambda):scale(sharpness), total.targets / total.rows) }
end

---Each label's chance if its ridge estimate is Gaussian with and without the label. For a label of frequency p, an
---estimate that explains the share r of its variance has means r apart, and the variance p(1 − p)r(1 − r) about each.
---@param total pacile.OutputSums of label indicators
---@param lambda number
---@param sharpness number scales the log odds
---@return pacile.Step[]
function sums.label_discriminants(total, lambda, sharpness)
  local weights, centred = regress(total, lambda)
  local explained, slopes, odds = matrix.multiply_cells(centred, weights):row_sums():column(1), {}, {}
  for label, count in ipairs(total.targets:row(1)) do
    local p = (count + 0.01) / (total.rows + 0.02)
    local r = math.min(0.99, explained[label] / (total.rows * p * (1 - p)))
    slopes[label] = sharpness / (p * (1 - p) * (1 - r))
    odds[label] = sharpness * math.log(p / (1 - p)) - slopes[label] * r * (0.5 - p)
  end
  local logits = affine(total, matrix.scale_rows(weights, matrix.column(slopes)), matrix.new { odds })
  return { logits, { kind = "link", link = "logistic" } }
end

---Linear discriminant analysis: each class is a Gaussian about its own mean, and all share one covariance. Least
---squares on thousands of indicators would let the outer classes mask the inner ones.
---@param total pacile.OutputSums of class indicators
---@param lambda number
---@return pacile.Step[]
function sums.discriminant(total, lambda)
  local counts, shares, priors, origin = total.targets:row(1), {}, {}, total.features / total.rows
  for class, count in ipairs(counts) do
    shares[class], priors[class] = count > 0 and 1 / count or 0, math.log(count + 0.01)
  end
  local means = matrix.scale_rows(total.cross, matrix.column(shares))
  local scatter = total.gram - matrix.product(means, total.cross, "a")
  local centred = matrix.scale_rows(total.cross - matrix.product(total.targets, origin, "a"), matrix.column(shares))
  local weights = solve(scatter, lambda, centred:copy(), total):scale(total.rows)
  local at_mean = matrix.new { priors } - matrix.multiply_cells(centred, weights):row_sums():transpose() / 2
  return { affine(total, weights, at_mean), { kind = "link", link = "softmax" } }
end

return sums
