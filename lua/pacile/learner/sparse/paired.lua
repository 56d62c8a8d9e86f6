-- The solver for thousands of outputs: stochastic gradient descent on the log loss, with weights only for features and
-- outputs that were seen together. Stopping after a few passes regularises it, so its rate plays the part of a cost.
local core = require "pacile.core"
local linear = require "pacile.learner.sparse.problem"
local report_progress = require "pacile.support.progress"

local solvers = core.solvers

local MOST_OUTPUTS_OF_A_FEATURE, MOST_KEPT, PASSES = 128, 750000, 4

---The log-odds of each output's share of the rows.
---@param targets pacile.Matrix
---@return pacile.Matrix
local function base_rates(targets)
  local rows, rates = targets:shape(), targets:column_sums():row(1)
  for output, count in ipairs(rates) do
    rates[output] = math.log((count + 0.5) / (rows - count + 0.5))
  end
  return core.matrix.new { rates }
end

---@param problem pacile.LinearProblem whose surrogate is logistic or softmax
---@return fun(rate: number, tolerance: number): pacile.LinearFit it heeds no tolerance, and its weights are sparse
return function(problem)
  local x, targets, rng = problem.x, problem.targets, core.rng.new(problem.seed)
  local rows, outputs = targets:shape()
  report_progress(problem.progress, linear.STAGE, 0, rows)
  local pattern, start = solvers.pair_up(x:transpose(), targets, MOST_OUTPUTS_OF_A_FEATURE, base_rates(targets))
  local block = linear.block_rows(x, math.max(MOST_OUTPUTS_OF_A_FEATURE, outputs // 2))
  return function(rate)
    local values = start:copy()
    for pass = 1, PASSES do
      local order = rng:permutation(rows)
      for first = 1, rows, block do
        report_progress(problem.progress, linear.STAGE, first - 1, rows)
        local visited = table.move(order, first, math.min(first + block - 1, rows), 1, {})
        solvers.descend(problem.surrogate, x, targets, pattern, values, visited, rate / 2 / pass)
      end
    end
    local weights = solvers.largest_pairs(pattern, values, MOST_KEPT)
    report_progress(problem.progress, linear.STAGE, rows, rows)
    return { weights = weights, converged = true, steps = PASSES }
  end
end
