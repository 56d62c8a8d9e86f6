-- The relaxed objective on the span of the targets. Descent from zero never leaves that span, and the Hamming
-- embedding's has ℓ + 1 of its 2ℓ + 1 directions, so each step takes about half the work.
local core = require "pacile.core"
local head = require "pacile.model.head"
local objectives = require "pacile.learner.paper.objectives"

local matrix = core.matrix

-- Each step turns the weights into the span and back, which must cost little beside a pass over the rows.
local ROWS_PER_DIMENSION = 20
local WORTHWHILE_SHARE = 0.75

---Orthonormal rows that span the embedded answers, if that makes the problem much smaller.
---@param task pacile.Task
---@param x pacile.Matrix
---@return pacile.Matrix?
local function rotation_for(task, x)
  local rows, width = x:shape()
  local dimension = task.loss.dimension
  local cells_a_column = x:is_sparse() and x:count_nonzero() / width or rows
  if not task.loss.labelwise or cells_a_column < ROWS_PER_DIMENSION * dimension then
    return nil
  end
  local basis = head.coordinates(task.loss, task.y, false).basis:to_dense()
  if basis:shape() > WORTHWHILE_SHARE * dimension then
    return nil
  end
  local factor = core.linear.cholesky(core.linear.gram(basis), 0)
  return core.linear.triangular_solve(factor, basis:transpose(), false):transpose()
end

---Equation 34, for weights in the span. Nil where that would save nothing.
---@param task pacile.Task
---@param problem pacile.ObjectiveSettings
---@return table?
return function(task, problem)
  local rotation = rotation_for(task, matrix.from(problem.x))
  if not rotation then
    return nil
  end
  local rank, dimension = rotation:shape()
  local reduced = objectives.relaxed {
    x = problem.x,
    targets = matrix.product(problem.targets, rotation, "b"),
    -- The noise of the other directions still counts in β = s² d ‖x‖².
    std = problem.std * math.sqrt(dimension / rank),
    lambda = problem.lambda,
  }
  local gradient = matrix.zeros(rank, select(2, task.x:shape()))
  return {
    evaluate = function(_, weights)
      return reduced:evaluate(rotation * weights, gradient), matrix.product(rotation, gradient, "a")
    end,
  }
end
