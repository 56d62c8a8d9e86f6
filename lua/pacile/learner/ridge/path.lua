-- Ridge regression for many values of λ from one factorisation, with leave-one-out in closed form.
-- Leaving a row out keeps the penalty mλ, so the refit that it equals has λ·m/(m − 1).
local core = require "pacile.core"
local system = require "pacile.learner.ridge.system"

local linear, matrix = core.linear, core.matrix

---@class pacile.RidgePath
---@field lambdas number[] a default grid, from large to small, that follows the scale of the rows
---@field fit fun(lambda: number): pacile.RidgeFit
---The targets predicted, and the mean squared error. The rows of each of the groups are left out together.
---@field leave_one_out fun(lambda: number, groups?: { rows: integer[], sizes: integer[] }): pacile.Matrix, number

---At one λ: the residuals, their divisors, and the vectors and w of src/core/leave_out.h.
---@alias pacile.Residuals fun(factor: pacile.M, solutions: pacile.M): pacile.M, pacile.M, pacile.M, pacile.M

---Row i's residual grows by 1/(1 − hᵢ), where hᵢ = 1/m + xᵢᵀ(XᵀX + mλI)⁻¹xᵢ is its leverage.
---@param problem pacile.RidgeProblem
---@param equations pacile.RidgeSystem its gram is now the rotation
---@return pacile.Residuals
local function primal_residuals(problem, equations)
  local rotation, x, targets = equations.gram, problem.x, problem.targets
  if equations.origin:count_nonzero() > 0 then
    x = core.features.rescale(x, equations.origin)
  end
  local rotated, unexplained = matrix.product(rotation, x, "b"), targets:transpose()
  local ones, mean_leverage = matrix.zeros(1, equations.rows) + 1, problem.intercept and 1 / equations.rows or 0
  if problem.intercept then
    linear.add_outer(rotated, matrix.product(equations.remainder, rotation, "b"), ones, -1)
    linear.add_outer(unexplained, targets:column_means(), ones, -1)
  end
  local w = ones:scale(math.sqrt(mean_leverage))
  return function(factor, solutions)
    local residuals = matrix.product(solutions:scale(-1), rotated, "a"):add_scaled(unexplained)
    return residuals, 1 - mean_leverage - linear.tridiagonal_forms(factor, rotated), rotated, w
  end
end

---Row i's residual is its coefficient over the i-th diagonal entry of the system's inverse.
---@param equations pacile.RidgeSystem its gram is now the rotation
---@return pacile.Residuals
local function dual_residuals(equations)
  return function(factor, solutions)
    local coefficients, _, for_ones = equations.separate(matrix.product(solutions, equations.gram, "a"))
    local diagonal = linear.tridiagonal_forms(factor, equations.gram)
    local w = for_ones and for_ones / math.sqrt(for_ones:sum()) or diagonal * 0
    return coefficients, diagonal:add_scaled(matrix.multiply_cells(w:copy(), w), -1), equations.gram, w
  end
end

---@param mean_square number of the rows' norms
---@param rows integer
---@return number[]
local function default_lambdas(mean_square, rows)
  local lambdas = {}
  for third = 9, -15, -1 do
    lambdas[#lambdas + 1] = (mean_square > 0 and mean_square or 1) * 10 ^ (third / 3) / rows
  end
  return lambdas
end

---@param problem pacile.RidgeProblem it needs at least two rows
---@return pacile.RidgePath
return function(problem)
  local equations = system.of(problem)
  local rows = equations.rows
  local lambdas = default_lambdas(linear.trace(equations.gram) / rows, rows)
  local bands = linear.tridiagonalize(equations.gram)
  local rotation = equations.gram
  local sides = matrix.product(rotation, equations.sides, "b")
  local residuals_at = equations.separate and dual_residuals(equations) or primal_residuals(problem, equations)

  local function solve(lambda)
    local factor = linear.tridiagonal_factor(bands, rows * lambda)
    return factor, linear.tridiagonal_solve(factor, sides)
  end

  return {
    lambdas = lambdas,
    fit = function(lambda)
      local _, solutions = solve(lambda)
      return equations.finish(matrix.product(solutions, rotation, "a"))
    end,
    leave_one_out = function(lambda, groups)
      local factor, solutions = solve(lambda)
      local residuals, divisors, vectors, w = residuals_at(factor, solutions)
      if groups then
        local is_dual = equations.separate ~= nil
        linear.leave_groups_out(factor, vectors, w, is_dual, groups.rows, groups.sizes, residuals, divisors)
      end
      return linear.leave_one_out(problem.targets, residuals, divisors)
    end,
  }
end
