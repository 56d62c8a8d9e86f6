-- Steps of gradient descent: W ← W − rate · gradient, with the rate from a schedule.
local check = require "pacile.support.check"
local core = require "pacile.core"
local loop = require "pacile.math.optimize.loop"

-- A run has diverged once its objective, or a step, is this many times what it started from.
local RUNAWAY_OBJECTIVE, RUNAWAY_STEP = 1e12, 1e30

local function diverged(step, rate)
  check.fail(
    "gradient descent diverged at step %d, with a rate of %s: use a schedule with smaller rates",
    step,
    core.format_number(rate, "g", 3)
  )
end

local function rate_at(schedule, step, state)
  local rate = schedule(step, state)
  if not check.non_negative.accepts(rate) then
    check.fail("the schedule must give a finite rate of at least 0, but gave %s at step %d", check.show(rate), step)
  end
  return rate
end

---With `average`, the state's weights are the mean of the points visited, each weighted by its step.
---@type pacile.Stepper
return function(evaluate, state, settings)
  local point = settings.average and state.weights:copy() or state.weights
  local reach = point:norm() + (state.radius or 1)
  local ceiling = RUNAWAY_OBJECTIVE * (math.abs(state.objective) + state.gradient_norm * reach)
  return function()
    local step = state.step + 1
    state.gradient_squares = state.gradient_squares + state.gradient_norm ^ 2
    local rate = rate_at(settings.schedule, step, state)
    if rate * state.gradient_norm > RUNAWAY_STEP * reach then
      diverged(step, rate)
    end
    point:add_scaled(state.gradient, -rate)
    state.rate, state.objective = rate, evaluate(point, state.gradient)
    state.gradient_norm = state.gradient:norm()
    if not loop.is_finite(state) or state.objective > ceiling then
      diverged(step, rate)
    end
    if settings.average then
      local share = 2 / (step + 1)
      state.weights:scale(1 - share):add_scaled(point, share)
    end
    return true
  end
end
