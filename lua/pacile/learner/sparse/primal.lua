-- L-BFGS on the primal problem of problem.lua, with a diagonal preconditioner. It is slower than the dual solver, but
-- columns of any size suit it, and it reads the rows only through sums.
local check = require "pacile.support.check"
local core = require "pacile.core"
local lbfgs = require "pacile.math.optimize.lbfgs"
local linear = require "pacile.learner.sparse.problem"
local report_progress = require "pacile.support.progress"

local matrix, solvers = core.matrix, core.solvers

local primal = {}

-- Each surrogate's typical second derivative.
local CURVATURE = { squared = 2, huber = 1, margin = 1, logistic = 0.1, softmax = 0.1 }
local LIMITS = { steps = 2000, memory = 7 }

---Adds these rows' gradient of Σ surrogate to `sums`, and returns that sum.
---@param problem pacile.LinearProblem
---@param weights pacile.Matrix
---@param sums pacile.Matrix
---@return number
function primal.add_gradient(problem, weights, sums)
  local x, rows, total = problem.x, problem.x:shape(), 0
  local block = linear.block_rows(x, select(2, weights:shape()))
  for first = 1, rows, block do
    report_progress(problem.progress, linear.STAGE, first - 1, rows)
    local last = math.min(first + block - 1, rows)
    local slopes = solvers.scores(x, weights, first, last)
    total = total + solvers.differentiate(problem.surrogate, slopes, problem.targets, first, last)
    solvers.spread(sums, x, slopes, first, last)
  end
  return total
end

---All that the solver knows of the rows, which may therefore lie in batches, or on other machines.
---@class pacile.SummedProblem
---@field surrogate pacile.Surrogate
---@field intercept boolean
---@field rows integer
---@field means pacile.Matrix of the columns
---@field spreads pacile.Matrix their standard deviations
---@field add_gradient fun(weights: pacile.Matrix, sums: pacile.Matrix): number over all the rows; `sums` is zero

---@param problem pacile.LinearProblem
---@return pacile.SummedProblem
function primal.summed(problem)
  local means, spreads = core.features.summarize(problem.x)
  return {
    surrogate = problem.surrogate,
    intercept = problem.intercept,
    rows = problem.x:shape(),
    means = means,
    spreads = spreads,
    add_gradient = function(weights, sums)
      return primal.add_gradient(problem, weights, sums)
    end,
  }
end

---The optimiser's point is scaled row by row to even out the curvature, and its intercept is that of centred columns.
---@param summed pacile.SummedProblem
---@param cost number
---@return { scales: pacile.Matrix, means: pacile.Matrix }
local function change_of_variables(summed, cost)
  local curvature = cost * summed.rows * CURVATURE[summed.surrogate]
  local means, scales = summed.means:row(1), {}
  for column, spread in ipairs(summed.spreads:row(1)) do
    scales[column] = 1 / math.sqrt(1 + curvature * (spread ^ 2 + (summed.intercept and 0 or means[column] ^ 2)))
  end
  local last = #scales + 1
  scales[last], means[last] = summed.intercept and 1 / math.sqrt(curvature) or 0, 0
  return {
    scales = matrix.column(scales),
    means = matrix.new({ means }):scale(summed.intercept and 1 or 0),
  }
end

---@param summed pacile.SummedProblem
---@param start pacile.Matrix the weights to start from; zeros are used if they do better
---@param cost number
---@param tolerance number of the gradient, as a share of its size at zero weights
---@param limits? { steps?: integer, memory?: integer } of L-BFGS
---@return pacile.LinearFit
function primal.minimize(summed, start, cost, tolerance, limits)
  local change, last = change_of_variables(summed, cost), start:shape()

  local function weights_at(origin, point)
    local move = matrix.scale_rows(point, change.scales)
    solvers.shift_intercept(move, (change.means * move):scale(-1))
    return move:add_scaled(origin)
  end

  local function measure(weights)
    local gradient = matrix.zeros(weights:shape())
    local total = summed.add_gradient(weights, gradient)
    solvers.shift_intercept(weights, matrix.slice(weights, last, last):scale(-1))
    gradient:scale(cost):add_scaled(weights)
    core.linear.add_outer(gradient, change.means, matrix.slice(gradient, last, last), -1)
    return cost * total + weights:norm() ^ 2 / 2, matrix.scale_rows(gradient, change.scales)
  end

  local zeros = matrix.zeros(start:shape())
  local at_zero, slope = measure(zeros:copy())
  local origin = measure(start:copy()) < at_zero and start or zeros
  local point, report = lbfgs(function(at)
    return measure(weights_at(origin, at))
  end, zeros, check.merge(LIMITS, limits or {}, { tolerance = tolerance, scale = slope:norm() }))
  return { weights = weights_at(origin, point), converged = report.converged, steps = report.steps }
end

return primal
