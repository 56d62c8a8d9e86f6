-- Step sizes. A schedule is any function from the step, counted from 1, to a rate. The loop also passes the
-- state of the run, from which these take what their settings leave out.
local check = require "pacile.support.check"

local schedule = {}

---@alias pacile.Schedule fun(step: integer, state?: pacile.RunState): number

local function from_run(state, fact, what, setting)
  return state and state[fact] or check.fail("%s needs the setting %s, unless a learner runs it", what, setting)
end

local function safe_rate(state, what)
  return 1 / from_run(state, "smoothness", what, "rate")
end

---The same rate at every step; by default 1/L, for the objective's smoothness L.
---@param settings? {rate?: number}
---@return pacile.Schedule
function schedule.constant(settings)
  local what = "schedule.constant"
  local rate = check.settings(what, settings, { rate = check.positive }).rate
  return function(_, state)
    return rate or safe_rate(state, what)
  end
end

local POLYNOMIAL_VALIDATORS = {
  offset = check.non_negative,
  power = check.default(check.positive, 0.6),
  scale = check.default(check.positive, 1),
}

---scale / (offset + step)^power, as in Algorithms 1 to 4. The default offset keeps every rate below 1/L.
---@param settings? {offset?: number, power?: number, scale?: number}
---@return pacile.Schedule
function schedule.polynomial(settings)
  local what = "schedule.polynomial"
  local given = check.settings(what, settings, POLYNOMIAL_VALIDATORS)
  return function(step, state)
    if given.offset then
      return given.scale / (given.offset + step) ^ given.power
    end
    -- The offset (scale · L)^(1/power) is factored out, because it can overflow.
    local smoothness = from_run(state, "smoothness", what, "offset")
    return 1 / (smoothness * (1 + step * (given.scale * smoothness) ^ (-1 / given.power)) ^ given.power)
  end
end

local COSINE_VALIDATORS = { rate = check.positive, final = check.default(check.non_negative, 0), steps = check.count }

---Half a cosine, from `rate` at step 1 to `final` once `steps` steps are done. By default it starts at 1/L and
---spans the run.
---@param settings? {rate?: number, final?: number, steps?: integer}
---@return pacile.Schedule
function schedule.cosine(settings)
  local what = "schedule.cosine"
  local given = check.settings(what, settings, COSINE_VALIDATORS)
  return function(step, state)
    local rate = given.rate or safe_rate(state, what)
    local done = math.min(1, (step - 1) / (given.steps or from_run(state, "steps", what, "steps")))
    return given.final + (rate - given.final) * (1 + math.cos(math.pi * done)) / 2
  end
end

---1 / (√(Σ‖gradient‖²) / radius + μ · step), for the objective's convexity μ. No step is longer than
---`radius`, however noisy the gradients, and late steps follow the best rate for a strongly convex objective.
---@param settings? {radius?: number}
---@return pacile.Schedule
function schedule.adaptive(settings)
  local what = "schedule.adaptive"
  local radius = check.settings(what, settings, { radius = check.positive }).radius
  return function(step, state)
    if not state then
      check.fail("%s needs the state of a run as its second argument", what)
    end
    ---@cast state -nil
    local caution = math.sqrt(state.gradient_squares) / (radius or from_run(state, "radius", what, "radius"))
      + (state.convexity or 0) * step
    return caution > 0 and 1 / caution or 0
  end
end

return schedule
