-- Ridge regression on more rows than one system should hold. Features are made a block of rows at a time, and only
-- their sums are kept. On a kernel's sections at landmarks, the penalty is the landmarks' own kernel matrix.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local kernel = require "pacile.math.kernel"
local report_progress = require "pacile.support.progress"
local steps = require "pacile.features.steps"

local linear, matrix = core.linear, core.matrix

local BLOCK_CELLS = 1 << 19
-- Rows are held out together in runs of whole groups, of about the first size. A group beyond the second is cut.
local RUN_ROWS, MOST_RUN_ROWS = 100, 1000
-- Times their traces, these keep the sums and a kernel's matrix positive definite despite their rounding errors.
local JITTER, KERNEL_JITTER = 1e-13, 1e-10
-- A row that alone decides a weight has a leverage of 1, which rounding could exceed.
local SLACK = 1e-9

---@param sample pacile.Sample
---@param pipeline pacile.Step[]
---@return { gram: pacile.M, cross: pacile.M, mean: pacile.M, target_mean: pacile.M, jitter: number }
local function centred_sums(sample, pipeline)
  local rows, outputs = sample.targets:shape()
  local widths, widest = steps.widths(pipeline, select(2, sample.x:shape()), {} --[[@as any]])
  local width = widths[#widths]
  local gram, cross = matrix.zeros(width, width), matrix.zeros(outputs + 1, width)
  local target_sums, origin = matrix.zeros(1, outputs), matrix.zeros(1, width)
  local size = math.max(256, BLOCK_CELLS // math.max(widest, outputs))
  for first = 1, rows, size do
    report_progress(sample.progress, "summing rows", first - 1, rows)
    local last = math.min(first + size - 1, rows)
    local features = steps.apply(pipeline, batch.slice(sample.x, first, last))
    linear.accumulate(gram, cross, target_sums, features, batch.slice(sample.targets, first, last), origin, 1,
      last - first + 1)
  end
  local mean = matrix.slice(cross, outputs + 1, outputs + 1) / rows
  return {
    gram = linear.add_outer(gram, mean, mean, -rows),
    cross = linear.add_outer(matrix.slice(cross, 1, outputs), target_sums, mean, -1),
    mean = mean,
    target_mean = target_sums / rows,
    jitter = JITTER * (linear.trace(gram) + rows * mean:norm() ^ 2),
  }
end

---@param sample pacile.Sample
---@param first integer
---@param last integer the furthest that it may go
---@return integer
local function end_of_run(sample, first, last)
  local names, scored = sample.groups, sample.scored
  local stop = math.min(last, first + RUN_ROWS - 1)
  while names and stop < last and stop - first < MOST_RUN_ROWS and names[scored[stop]] == names[scored[stop + 1]] do
    stop = stop + 1
  end
  return stop
end

---@param sample pacile.Sample
---@param pipeline pacile.Step[] from the sample's rows to the features
---@return { fit: (fun(lambda: number): pacile.RidgeFit), held: fun(lambda: number, count: integer): pacile.Matrix }
return function(sample, pipeline)
  local sums, solved, last_step = centred_sums(sample, pipeline), {}, pipeline[#pipeline]
  local penalty = last_step.centers and kernel.gram(last_step.kernel, last_step.centers)

  local function solve(lambda)
    if solved.lambda ~= lambda then
      report_progress(sample.progress, "solving", 0)
      local system = solved.factor and matrix.assign(solved.factor, sums.gram) or sums.gram:copy()
      local size = sample.rows * lambda
      local factor = linear.cholesky(penalty and system:add_scaled(penalty, size) or system,
        sums.jitter + (penalty and KERNEL_JITTER * size * linear.trace(penalty) or size))
      local weights = linear.triangular_solve(factor, linear.triangular_solve(factor, sums.cross:copy(), false), true)
      local intercept = sums.target_mean - matrix.product(sums.mean, weights, "b")
      solved = { lambda = lambda, factor = factor, weights = weights, intercept = intercept }
    end
    return solved
  end

  ---Without the rows F, their residuals r grow to (I − H)⁻¹ r, where H is their block of the hat matrix.
  local function held_out(fit, rows)
    local features, targets = steps.apply(pipeline, sample.x:select_rows(rows)), sample.targets:select_rows(rows)
    local residuals = targets - matrix.add_row(matrix.product(features, fit.weights, "b"), fit.intercept)
    local whitened = linear.triangular_solve(fit.factor, matrix.add_row(features:to_dense(), -sums.mean), false)
    local factor = linear.cholesky(-1 / sample.rows - linear.gram(whitened), 1 + SLACK)
    local grown = linear.triangular_solve(factor, linear.triangular_solve(factor, residuals:transpose(), false), true)
    return targets - grown:transpose()
  end

  return {
    fit = solve,
    held = function(lambda, count)
      local parts, first = {}, 1
      while first <= count do
        local fit, last = solve(lambda), end_of_run(sample, first, count)
        report_progress(sample.progress, "scoring held-out rows", first - 1, count)
        parts[#parts + 1], first = held_out(fit, table.move(sample.scored, first, last, 1, {})), last + 1
      end
      return matrix.stack(parts)
    end,
  }
end
