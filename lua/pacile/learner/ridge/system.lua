-- Ridge regression: minimise (1/m) Σ ‖t − W x − b‖² + λ‖W‖², where b is free or zero.
--
--   primal   (XᵀX + mλI) Wᵀ = XᵀT on centred rows
--            (XᵀX + mλK) Wᵀ = XᵀT if X is a kernel's values at landmarks, and K their own kernel matrix
--   dual     (K + mλI) A + 1 bᵀ = T and 1ᵀA = 0; then W = AᵀX, or for a kernel g(x) = Aᵀ k(x) + b
local core = require "pacile.core"
local kernel = require "pacile.math.kernel"
local moments = require "pacile.learner.ridge.moments"
local report_progress = require "pacile.support.progress"

local linear, matrix = core.linear, core.matrix

local system = {}

-- Times the trace of the moments, this outweighs their rounding errors.
local JITTER = 1e-13

---@class pacile.RidgeProblem
---@field x pacile.Matrix
---@field targets pacile.Matrix
---@field intercept boolean
---@field kernel? pacile.KernelSettings with it, the weights are on the kernel's values at the rows of x
---@field groups? pacile.Groups λ is then chosen by leaving whole groups out
---@field time? number[] or the latest rows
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
---@field jitter? number primal only
---@field separate? fun(solutions: pacile.Matrix): pacile.Matrix, pacile.Matrix?, pacile.Matrix? dual only

---@param sums pacile.Moments it is used up
---@param intercept boolean
---@return pacile.RidgeSystem
function system.from_moments(sums, intercept)
  local origin, remainder, trace = sums.origin, sums.sums / sums.count, linear.trace(sums.gram)
  local moved = intercept and moments.center(sums) or moments.uncenter(sums)
  return {
    rows = sums.count,
    gram = moved.gram,
    sides = moved.cross,
    origin = origin,
    remainder = remainder,
    jitter = trace > 0 and JITTER * trace or 1,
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

---Replaces each row b of `sides` by (gram + shift·I)⁻¹ b, and `gram` by its Cholesky factor.
---@param gram pacile.Matrix
---@param shift number
---@param sides pacile.Matrix
---@return pacile.Matrix
function system.cholesky_solve(gram, shift, sides)
  local factor = linear.cholesky(gram, shift)
  return linear.triangular_solve(factor, linear.triangular_solve(factor, sides, false), true)
end

---Solves the system as it is stated, and raises if it is singular. It uses the system up.
---@param given pacile.RidgeSystem
---@param lambda number
---@return pacile.RidgeFit
function system.solve(given, lambda)
  return given.finish(system.cholesky_solve(given.gram, given.rows * lambda, given.sides))
end

---Returns the function that solves a primal system at any penalty mλ. A jitter keeps it from being singular. The
---function also gives the Cholesky factor, which its next call overwrites.
---@param given pacile.RidgeSystem
---@param last_step? pacile.Step of those that made the features
---@return fun(penalty: number): pacile.RidgeFit, pacile.Matrix
function system.solver(given, last_step)
  local at_landmarks = last_step and last_step.kind == "sections" and kernel.gram(last_step.kernel, last_step.centers)
  local factor, fit, solved_at
  return function(penalty)
    if penalty ~= solved_at then
      factor = factor and matrix.assign(factor, given.gram) or given.gram:copy()
      local gram = at_landmarks and factor:add_scaled(at_landmarks, penalty) or factor
      local shift = given.jitter + penalty * (at_landmarks and kernel.jitter(at_landmarks) or 1)
      fit, solved_at = given.finish(system.cholesky_solve(gram, shift, given.sides:copy())), penalty
    end
    return fit, factor
  end
end

return system
