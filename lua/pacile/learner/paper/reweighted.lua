-- Steps of reweighted ridge on Equation 34. A square root lies below its tangent, so ridge with the row weights
-- 1 / (2 √(β + ‖r‖²)) minimises an upper bound that touches the objective, and no step can raise it.
local core = require "pacile.core"
local estimator = require "pacile.learner.estimators"

-- A rise that is smaller than this, relatively, is rounding.
local ROUNDING = 1e-13

---@param objective pacile.Objective the relaxed objective of the problem
---@param problem pacile.ObjectiveSettings
---@return pacile.Stepper
return function(objective, problem)
  return function(evaluate, state)
    local gradient = state.gradient:copy()
    -- The row weights are those of the last evaluation, which another stepper may have made elsewhere.
    evaluate(state.weights, gradient)
    return function()
      local scales = core.objective.ridge_scales(objective)
      local weights = estimator.ridge({
        x = core.matrix.scale_rows(problem.x, scales),
        targets = core.matrix.scale_rows(problem.targets, scales),
        lambda = problem.lambda,
        intercept = false,
      }).weights
      local value = evaluate(weights, gradient)
      local no_lower = value >= state.objective and gradient:norm() >= state.gradient_norm
      if no_lower or value > state.objective * (1 + ROUNDING) then
        return false
      end
      core.matrix.assign(state.weights, weights)
      core.matrix.assign(state.gradient, gradient)
      state.objective, state.gradient_norm = value, gradient:norm()
      return true
    end
  end
end
