-- Solves a problem as it is stated, whatever the scale of its columns.
local core = require "pacile.core"
local dual = require "pacile.learner.sparse.dual"
local primal = require "pacile.learner.sparse.primal"

-- The primal tolerance that is about as strict as a dual one of 1. The gradient at zero weights is a loose yardstick.
local PRIMAL_SHARE = 0.01

---Returns the function that fits at a cost: by the dual solver while it makes progress, and then by the primal.
---@param problem pacile.LinearProblem
---@return fun(cost: number, tolerance: number): pacile.LinearFit
return function(problem)
  local rows, width = problem.x:shape()
  local ascend = (problem.x:is_sparse() or width > rows) and dual(problem) or nil
  local weights, summed = nil, nil
  return function(cost, tolerance)
    local fit = ascend and ascend(cost, tolerance)
    if not (fit and fit.converged) then
      ascend, summed = nil, summed or primal.summed(problem)
      local start = fit and fit.weights or weights or core.matrix.zeros(width + 1, (select(2, problem.targets:shape())))
      fit = primal.minimize(summed, start, cost, PRIMAL_SHARE * tolerance)
    end
    weights = fit.weights
    return fit
  end
end
