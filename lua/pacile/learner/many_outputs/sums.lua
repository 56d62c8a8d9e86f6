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
  local total = earlier or { rows = 0 }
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

---Ridge regression, with its estimates moved away from the mean by a factor.
---@param total pacile.OutputSums
---@param lambda number
---@param sharpness number
---@return pacile.Step[]
function sums.ridge(total, lambda, sharpness)
  local mean = total.features / total.rows
  local scatter = total.gram - matrix.product(mean, total.features, "a")
  local weights = solve(scatter, lambda, total.cross - matrix.product(total.targets, mean, "a"), total):scale(sharpness)
  local intercept = total.targets / total.rows - matrix.product(mean, weights, "b")
  return { { kind = "affine", weights = weights, intercept = intercept } }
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
  local intercept = matrix.new { priors } - matrix.product(origin, weights, "b")
    - matrix.multiply_cells(centred, weights):row_sums():transpose() / 2
  return { { kind = "affine", weights = weights, intercept = intercept }, { kind = "link", link = "softmax" } }
end

return sums
