-- The loop that every optimiser shares: the stopping rule, the history, the callback and the report.
local check = require "pacile.support.check"
local core = require "pacile.core"
local progress = require "pacile.support.progress"

local loop = {}

---@alias pacile.Evaluate fun(w: pacile.Matrix, into: pacile.Matrix): number, pacile.Rows

---Where a run stands. Callbacks and schedules are handed this table, and must not change it.
---@class pacile.RunState
---@field step integer the steps taken
---@field steps integer the most that will be taken
---@field weights pacile.Matrix overwritten by later steps: keep a copy
---@field gradient pacile.Matrix likewise
---@field objective number its value here. In a sampled run, this and the gradient are estimates
---@field gradient_norm number the gradient's norm
---@field gradient_squares number the sum of the squared norms of the gradients so far, in gradient descent
---@field rate? number the last step's
---@field smoothness? number a bound on the objective's curvature
---@field convexity? number the objective's least curvature
---@field radius? number the expected distance to the minimum

---@class pacile.RunReport
---@field converged boolean whether it met the tolerance
---@field stopped "tolerance"|"steps"|"callback"|"stalled" why it ended: "stalled" if no step could go lower
---@field steps integer the steps taken
---@field objective number its exact value at the result
---@field gradient_norm number likewise
---@field history number[] the objective at the start, and after each step

---@class pacile.OptimizerSettings
---@field steps? integer the most steps; 1,000 by default
---@field tolerance? number the run has converged once the gradient's norm is at most tolerance · scale; 1e-8 by default
---@field scale? number by default, the gradient's norm at the start
---@field callback? fun(state: pacile.RunState): boolean? runs after each step; false ends the run
---@field progress? pacile.ProgressFunction runs after each step

---@class pacile.RunSettings: pacile.OptimizerSettings
---@field memory? integer of L-BFGS
---@field schedule? pacile.Schedule of gradient descent, as are the rest
---@field average? boolean
---@field exact_objective? pacile.Objective the exact objective, when the one descended is sampled
---@field smoothness? fun(): number
---@field convexity? number
---@field radius? number

---Returns the function that takes one step. That updates the state's weights, objective and gradient, or
---returns false when it can do no more.
---@alias pacile.Stepper fun(evaluate: pacile.Evaluate, state: pacile.RunState, settings: table): fun(): boolean

loop.VALIDATORS = {
  steps = check.default(check.whole(0), 1000),
  tolerance = check.default(check.non_negative, 1e-8),
  scale = check.non_negative,
  callback = check.callback,
  progress = check.callback,
}

-- A sampled run evaluates the exact objective this often, which keeps its share of the time small.
local EXACT_INTERVAL = 25

---@param value any
---@return boolean
local function has_evaluate(value)
  return (type(value) == "table" or type(value) == "userdata" and getmetatable(value) ~= nil)
    and type(value.evaluate) == "function"
end

local OBJECTIVE = check.validator("a function, or an object with an evaluate method", function(value)
  return type(value) == "function" or has_evaluate(value)
end)

---Makes a function that always leaves the gradient in `into`, and returns the value. The gradient is not
---read where the value is not finite.
---@param objective pacile.Evaluate|pacile.Objective
---@return fun(w: pacile.Matrix, into: pacile.Matrix): number
local function evaluator(objective)
  local evaluate = type(objective) == "function" and objective
    or function(w, into)
      return objective:evaluate(w, into)
    end
  return function(w, into)
    local value, gradient = evaluate(w, into)
    if type(value) ~= "number" then
      check.fail("the objective must return a number and a gradient, not %s", check.show(value))
    elseif value - value == 0 and not rawequal(gradient, into) then
      core.matrix.assign(into, check.value("the objective's gradient", gradient, check.matrix))
    end
    return value
  end
end

---@param state pacile.RunState
---@return boolean
function loop.is_finite(state)
  return state.objective - state.objective == 0 and state.gradient_norm - state.gradient_norm == 0
end

local function first_state(what, evaluate, start, settings)
  local weights = check.value(what .. ": the start", start, check.matrix):to_dense():copy()
  core.matrix.check_cells(weights, what .. ": the start")
  local state = {
    step = 0,
    steps = settings.steps,
    weights = weights,
    gradient = core.matrix.zeros(weights:shape()),
    gradient_squares = 0,
    convexity = settings.convexity,
    radius = settings.radius,
  }
  -- Few schedules ask for the smoothness, and it costs as much as many steps.
  setmetatable(state, {
    __index = function(_, key)
      if key == "smoothness" and settings.smoothness then
        state.smoothness = settings.smoothness()
        return state.smoothness
      end
    end,
  })
  state.objective = evaluate(weights, state.gradient)
  state.gradient_norm = state.gradient:norm()
  if not loop.is_finite(state) then
    check.fail("%s: the objective or its gradient is not finite at the start", what)
  end
  return state
end

---Makes the function that gives the true objective and gradient norm. A sampled run can't tell them from its
---own estimates, so it evaluates the exact objective now and then. In between, the function returns nothing.
---@return fun(last?: boolean): number?, number?
local function measurer(state, exact)
  local gradient, exact_step, value = exact and state.gradient:copy(), nil, nil
  return function(last)
    if not exact then
      return state.objective, state.gradient_norm
    elseif last or state.step % EXACT_INTERVAL == 0 then
      if exact_step ~= state.step then
        exact_step, value = state.step, exact:evaluate(state.weights, gradient)
      end
      return value, gradient:norm()
    end
  end
end

---Wraps a measurer so that the run ends on the best weights measured, unless it has reached its goal.
local function keeping_best(measure, state, goal)
  local best, least, its_norm = state.weights:copy(), measure()
  return function(last)
    local value, norm = measure(last)
    if value and (value < least or norm <= goal) then
      least, its_norm = value, norm
      core.matrix.assign(best, state.weights)
    end
    if last then
      state.weights = best
      return least, its_norm
    end
    return value, norm
  end
end

---@param what string names the run in errors and progress
---@param stepper pacile.Stepper
---@param objective pacile.Evaluate|pacile.Objective
---@param start pacile.Rows
---@param settings table checked by loop.VALIDATORS, with the stepper's own and what a learner knows of its problem
---@return pacile.Matrix weights
---@return pacile.RunReport report
function loop.run(what, stepper, objective, start, settings)
  local evaluate = evaluator(check.value(what .. ": the objective", objective, OBJECTIVE))
  local state = first_state(what, evaluate, start, settings)
  local advance, measure = stepper(evaluate, state, settings), measurer(state, settings.exact_objective)
  local _, norm = measure()
  local goal = settings.tolerance * (settings.scale or norm)
  measure = settings.average and keeping_best(measure, state, goal) or measure
  local history, stopped = { state.objective }, "steps"
  for step = 1, settings.steps do
    if norm and norm <= goal then
      break
    elseif not advance() then
      stopped = "stalled"
      break
    end
    state.step, history[step + 1] = step, state.objective
    _, norm = measure()
    progress(settings.progress, what, step, settings.steps)
    if settings.callback and settings.callback(state) == false then
      stopped = "callback"
      break
    end
  end
  local value, final_norm = measure(true)
  local converged = final_norm <= goal
  return state.weights,
    {
      converged = converged,
      stopped = converged and stopped == "steps" and "tolerance" or stopped,
      steps = #history - 1,
      objective = value,
      gradient_norm = final_norm,
      history = history,
    }
end

return loop
