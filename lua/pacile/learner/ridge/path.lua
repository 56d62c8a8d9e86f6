-- Ridge regression for many values of λ from one factorisation, with leave-one-out in closed form.
-- Leaving a row out keeps the penalty mλ, so the refit that it equals has λ·m/(m − 1).
local core = require "pacile.core"
local system = require "pacile.learner.ridge.system"

local linear, matrix = core.linear, core.matrix

---@class pacile.RidgePath
---@field lambdas number[] a default grid, from large to small, that follows the scale of the rows
---@field fit fun(lambda: number): pacile.RidgeFit
---@field leave_one_out fun(lambda: number): pacile.Matrix, number the targets predicted, and the mean squared error

---Row i's residual grows by 1/(1 − hᵢ), where hᵢ = 1/m + xᵢᵀ(XᵀX + mλI)⁻¹xᵢ is its leverage.
---@param problem pacile.RidgeProblem
---@param equations pacile.RidgeSystem its gram is now the rotation
local function primal_residuals(problem, equations)
  local rotation, x, targets = equations.gram, problem.x, problem.targets
  if equations.origin:count_nonzero() > 0 then
    x = core.features.rescale(x, equations.origin)
  end
  local rotated, unexplained, slack = matrix.product(rotation, x, "b"), targets:transpose(), 1
  if problem.intercept then
    local ones = matrix.zeros(1, equations.rows) + 1
    linear.add_outer(rotated, matrix.product(equations.remainder, rotation, "b"), ones, -1)
    linear.add_outer(unexplained, targets:column_means(), ones, -1)
    slack = 1 - 1 / equations.rows
  end
  return function(factor, solutions)
    local residuals = matrix.product(solutions:scale(-1), rotated, "a"):add_scaled(unexplained)
    return residuals, slack - linear.tridiagonal_forms(factor, rotated)
  end
end

---Row i's residual is its coefficient over the i-th diagonal entry of the system's inverse.
---@param equations pacile.RidgeSystem its gram is now the rotation
local function dual_residuals(equations)
  return function(factor, solutions)
    local coefficients, _, for_ones = equations.separate(matrix.product(solutions, equations.gram, "a"))
    local diagonal = linear.tridiagonal_forms(factor, equations.gram)
    if for_ones then
      diagonal:add_scaled(core.matrix.multiply_cells(for_ones / for_ones:sum(), for_ones), -1)
    end
    return coefficients, diagonal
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
  local residuals = equations.separate and dual_residuals(equations) or primal_residuals(problem, equations)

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
    leave_one_out = function(lambda)
      return linear.leave_one_out(problem.targets, residuals(solve(lambda)))
    end,
  }
end
