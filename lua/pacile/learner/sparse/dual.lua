-- Stochastic dual coordinate ascent on the problem of src/core/solvers/dual.h.
-- On sparse rows of even length it needs only a handful of passes.
local core = require "pacile.core"
local linear = require "pacile.learner.sparse.problem"
local report_progress = require "pacile.support.progress"

local matrix, solvers = core.matrix, core.solvers

-- The intercept acts as a column with this share of a row's mean squared length. At a low cost it is
-- scaled further, so that the cost times its square, over all the rows, is at least the second number.
local BIAS_SCALE, LEAST_BIAS_CURVATURE = 0.1, 5
-- A run is given up when this many passes have not halved its movement. Columns of very different sizes stall it
-- early, so one that has come near is given longer.
local PATIENCE, NEAR, PATIENCE_WHEN_NEAR = 10, 0.02, 40

---Returns the function that fits at a cost. Each fit starts from the one before.
---@param problem pacile.LinearProblem
---@return fun(cost: number, tolerance: number): pacile.LinearFit
return function(problem)
  local x, targets, rng = problem.x, problem.targets, core.rng.new(problem.seed)
  local rows, width = x:shape()
  local _, outputs = targets:shape()
  local weights, coefficients = matrix.zeros(width + 1, outputs), matrix.zeros(rows, outputs)
  local block, mean_square = linear.block_rows(x, outputs), x:norm() ^ 2 / rows
  if problem.intercept and problem.surrogate == "squared" then
    solvers.shift_intercept(weights, targets:column_means())
  end

  ---Most classes' chances are tiny in most rows. Leaving their weights alone saves most of the writing.
  local function negligible_slope(cost, tolerance)
    local share = math.min(1, 10 / (cost * mean_square), 100 / outputs)
    return problem.surrogate == "squared" and 0 or share * tolerance / 50
  end

  ---@return number movement as a share of the coefficients' size
  local function pass(cost, bias_scale, tolerance)
    local order, change, size = rng:permutation(rows), 0, 0
    for first = 1, rows, block do
      report_progress(problem.progress, linear.STAGE, first - 1, rows)
      local visited = table.move(order, first, math.min(first + block - 1, rows), 1, {})
      local moved, reached = solvers.visit(problem.surrogate, x, targets, weights, coefficients, visited, cost,
        bias_scale, negligible_slope(cost, tolerance))
      change, size = change + moved, size + reached
    end
    return change > 0 and math.sqrt(change / size) or 0
  end

  return function(cost, tolerance)
    local movements = {}
    local bias_scale = problem.intercept and BIAS_SCALE * mean_square + LEAST_BIAS_CURVATURE / (cost * rows) or 0
    while true do
      local step = #movements + 1
      movements[step] = pass(cost, bias_scale, tolerance)
      local earlier = movements[step - (movements[step] < NEAR and PATIENCE_WHEN_NEAR or PATIENCE)] or math.huge
      local converged, progresses = movements[step] <= tolerance, movements[step] < earlier / 2
      if converged or not progresses then
        return { weights = weights, converged = converged, steps = step }
      end
      -- The intercept is penalised for leaving its anchor. Moving the anchor after it frees it in the end.
      solvers.shift_intercept(weights, coefficients:column_sums():scale(bias_scale))
    end
  end
end
