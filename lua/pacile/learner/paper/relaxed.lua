-- Algorithm 1: minimises the relaxed objective, Equation 34.
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local descent = require "pacile.math.optimize.descent"
local loop = require "pacile.math.optimize.loop"
local objectives = require "pacile.learner.paper.objectives"
local on_span = require "pacile.learner.paper.span"
local pac_bayes = require "pacile.learner.paper.training"
local quasi_newton = require "pacile.math.optimize.quasi_newton"
local reweighted = require "pacile.learner.paper.reweighted"

local VALIDATORS = check.merge(pac_bayes.VALIDATORS, {
  solver = check.one_of("auto", "lbfgs", "reweighted"),
  steps = check.default(loop.VALIDATORS.steps, 2000),
  tolerance = loop.VALIDATORS.tolerance,
})

-- About how many rounds reweighting takes, and how many steps L-BFGS takes on an easy problem.
local TYPICAL_ROUNDS, TYPICAL_STEPS = 5, 15

---The number of L-BFGS steps that cost as much as a typical run of reweighted ridge.
local function break_even(problem)
  local m, features = problem.x:shape()
  local _, dimension = problem.targets:shape()
  local cells = problem.x:is_sparse() and problem.x:count_nonzero() or m * features
  local side = math.min(m, features) + 0.0
  local step = (2.0 * cells + 40.0 * features) * dimension
  local round = step + cells / 2 * math.min(cells / m, side) + side ^ 3 / 6
  return TYPICAL_STEPS + TYPICAL_ROUNDS * round / step
end

---L-BFGS wins unless the problem is ill-conditioned, which reweighting does not mind. Changing over once
---L-BFGS has cost what reweighting would, the run takes only a small multiple of the better one's time.
local function fastest(objective, problem)
  if problem.lambda == 0 then
    return quasi_newton
  end
  local change_at = break_even(problem)
  return function(evaluate, state, settings)
    local first, second = quasi_newton(evaluate, state, settings), nil
    return function()
      if not second and state.step < change_at and first() then
        return true
      end
      second = second or reweighted(objective, problem)(evaluate, state, settings)
      return second()
    end
  end
end

local SOLVERS = {
  auto = fastest,
  reweighted = reweighted,
  lbfgs = function()
    return quasi_newton
  end,
}

local function make_plan(problem, settings, task)
  if settings.schedule and settings.solver then
    check.fail("learner.relaxed takes a solver, or a schedule for gradient descent, not both")
  end
  if settings.schedule then
    local reduced = not settings.start and on_span(task, problem)
    return { objective = reduced or objectives.relaxed(problem), stepper = descent }
  end
  local objective = objectives.relaxed(problem)
  return { objective = objective, stepper = SOLVERS[settings.solver or "auto"](objective, problem) }
end

return base.define("relaxed", VALIDATORS, function(task, settings)
  return pac_bayes.fit(task, settings, make_plan)
end)
