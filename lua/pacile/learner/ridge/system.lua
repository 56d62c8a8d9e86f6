-- Ridge regression: minimise (1/m) Σ ‖t − W x − b‖² + λ‖W‖², where b is free or zero.
--
--   primal   (XᵀX + mλI) Wᵀ = XᵀT on centred rows
--   dual     (K + mλI) A + 1 bᵀ = T and 1ᵀA = 0; then W = AᵀX, or for a kernel g(x) = Aᵀ k(x) + b
local core = require "pacile.core"
local kernel = require "pacile.math.kernel"
local moments = require "pacile.learner.ridge.moments"
local report_progress = require "pacile.support.progress"

local linear, matrix = core.linear, core.matrix

local system = {}

---@class pacile.RidgeProblem
---@field x pacile.Matrix
---@field targets pacile.Matrix
---@field intercept boolean
---@field kernel? pacile.KernelSettings with it, the weights are on the kernel's sections at the rows of x
---@field groups? pacile.Groups λ is then chosen by leaving whole groups out
---@field progress? pacile.ProgressFunction

---@class pacile.RidgeFit
---@field weights pacile.Matrix
---@field intercept? pacile.Matrix
---@field means? pacile.Matrix of the columns of x, when they came free

---Each row of `sides` is a right side for gram + mλI, and `finish` turns their solutions into the fit.
---@class pacile.RidgeSystem
---@field rows integer
---@field gram pacile.Matrix
---@field sides pacile.Matrix
---@field finish fun(solutions: pacile.Matrix): pacile.RidgeFit
---@field origin? pacile.Matrix primal only: the rows were centred by subtracting origin, then remainder
---@field remainder? pacile.Matrix
---@field separate? fun(solutions: pacile.Matrix): pacile.Matrix, pacile.Matrix?, pacile.Matrix? dual only

---@param sums pacile.Moments it is used up
---@param intercept boolean
---@return pacile.RidgeSystem
function system.from_moments(sums, intercept)
  local origin, remainder = sums.origin, sums.sums / sums.count
  local moved = intercept and moments.center(sums) or moments.uncenter(sums)
  return {
    rows = sums.count,
    gram = moved.gram,
    sides = moved.cross,
    origin = origin,
    remainder = remainder,
    finish = function(weights)
      local means = origin + remainder
      local offset = intercept and sums.target_sums / sums.count - matrix.product(means, weights, "b") or nil
      return { weights = weights, intercept = offset, means = means }
    end,
  }
end

---The intercept comes from one more right side, of ones: with a = G⁻¹1, b = Tᵀa/(1ᵀa) and A = G⁻¹T − a bᵀ.
---@param solutions pacile.Matrix
---@return pacile.Matrix coefficients
---@return pacile.Matrix intercept
---@return pacile.Matrix a
local function separate_intercept(solutions)
  local outputs = solutions:shape() - 1
  local coefficients, for_ones = matrix.slice(solutions, 1, outputs), matrix.slice(solutions, outputs + 1, outputs + 1)
  local intercept = coefficients:row_sums():transpose() / for_ones:sum()
  return linear.add_outer(coefficients, intercept, for_ones, -1), intercept, for_ones
end

local function unchanged(solutions)
  return solutions
end

---@param problem pacile.RidgeProblem
---@param origin pacile.Matrix
---@return pacile.RidgeSystem
local function dual(problem, origin)
  local x = origin:count_nonzero() > 0 and core.features.rescale(problem.x, origin) or problem.x
  local rows, sides = x:shape(), problem.targets:transpose()
  local separate = problem.intercept and separate_intercept or unchanged
  return {
    rows = rows,
    gram = problem.kernel and kernel.gram(problem.kernel, x) or linear.gram(x),
    sides = problem.intercept and matrix.stack { sides, matrix.zeros(1, rows) + 1 } or sides,
    separate = separate,
    finish = function(solutions)
      local coefficients, intercept = separate(solutions)
      if problem.kernel then
        return { weights = coefficients, intercept = intercept }
      end
      local weights = coefficients * x
      return { weights = weights, intercept = intercept and intercept - matrix.product(origin, weights, "b") }
    end,
  }
end

---The smaller of the two systems.
---@param problem pacile.RidgeProblem
---@return pacile.RidgeSystem
function system.of(problem)
  local rows, width = problem.x:shape()
  local origin = problem.intercept and not problem.kernel and linear.origin(problem.x) or matrix.zeros(1, width)
  local equations
  if problem.kernel or width >= rows or width == 0 then
    report_progress(problem.progress, "comparing rows", 0)
    equations = dual(problem, origin)
  else
    equations = system.from_moments(moments.of(problem.x, problem.targets, origin, problem.progress), problem.intercept)
  end
  report_progress(problem.progress, "solving", 0)
  return equations
end

---Solves by Cholesky. It uses the system up.
---@param given pacile.RidgeSystem
---@param lambda number
---@return pacile.RidgeFit
function system.solve(given, lambda)
  local factor = linear.cholesky(given.gram, given.rows * lambda)
  return given.finish(linear.triangular_solve(factor, linear.triangular_solve(factor, given.sides, false), true))
end

return system
