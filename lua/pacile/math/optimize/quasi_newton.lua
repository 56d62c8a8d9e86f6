-- Steps of L-BFGS. Once its memory has filled, a step allocates nothing.
local core = require "pacile.core"
local line_search = require "pacile.math.optimize.line_search"

local assign = core.matrix.assign

local DEFAULT_MEMORY = 10
-- A pair whose move and change of gradient are this close to perpendicular says nothing of the curvature.
local LEAST_COSINE = 1e-12
-- After this many steps that better neither the value nor the gradient, only rounding is left.
local PATIENCE = 20

---The last few moves with their changes of gradient, in a ring.
local Memory = {}
Memory.__index = Memory

local function new_memory(size)
  return setmetatable({ size = size, count = 0, newest = 0, pairs = {} }, Memory)
end

function Memory:pair(age)
  return self.pairs[(self.newest - age) % (self.size + 1) + 1]
end

---The ring has a spare slot, so that a refused pair overwrites none that is in use.
function Memory:add(state, weights, gradient)
  local slot = (self.newest + 1) % (self.size + 1)
  local pair = self.pairs[slot + 1] or { move = weights:copy(), change = gradient:copy(), curvature = 0, share = 0 }
  self.pairs[slot + 1] = pair
  assign(pair.move, weights):add_scaled(state.weights, -1)
  assign(pair.change, gradient):add_scaled(state.gradient, -1)
  pair.curvature = pair.move:dot(pair.change)
  local change_norm = pair.change:norm()
  if pair.curvature > LEAST_COSINE * pair.move:norm() * change_norm then
    self.newest, self.count = slot, math.min(self.count + 1, self.size)
    self.scale = pair.curvature / change_norm / change_norm
  end
end

local function is_finite(value)
  return value - value == 0
end

---The two-loop recursion: multiplies `direction` by the estimate of the inverse Hessian.
---@return boolean finite
function Memory:apply(direction)
  for age = 0, self.count - 1 do
    local pair = self:pair(age)
    pair.share = pair.move:dot(direction) / pair.curvature
    if not is_finite(pair.share * self.scale) then
      return false
    end
    direction:add_scaled(pair.change, -pair.share)
  end
  direction:scale(self.scale)
  for age = self.count - 1, 0, -1 do
    local pair = self:pair(age)
    local correction = pair.share - pair.change:dot(direction) / pair.curvature
    if not is_finite(correction) then
      return false
    end
    direction:add_scaled(pair.move, correction)
  end
  return true
end

---Makes a function that says whether the run still gains anything.
local function gain_watcher(state)
  local least_value, least_norm, idle = state.objective, state.gradient_norm, 0
  return function()
    idle = (state.objective < least_value or state.gradient_norm < least_norm) and 0 or idle + 1
    least_value, least_norm = math.min(least_value, state.objective), math.min(least_norm, state.gradient_norm)
    return idle <= PATIENCE
  end
end

---@type pacile.Stepper
return function(evaluate, state, settings)
  local memory, still_gains = new_memory(settings.memory or DEFAULT_MEMORY), gain_watcher(state)
  local direction, weights, gradient = state.weights:copy(), state.weights:copy(), state.gradient:copy()

  local function probe(length)
    assign(weights, state.weights):add_scaled(direction, length)
    if not is_finite(weights:norm()) then
      return math.huge, math.huge
    end
    return evaluate(weights, gradient), gradient:dot(direction)
  end

  local function search_with_memory()
    local slope = memory.count > 0 and memory:apply(assign(direction, state.gradient):scale(-1))
      and direction:dot(state.gradient)
    return slope and slope < 0 and line_search(probe, state.objective, slope, 1)
  end

  local function search_downhill()
    memory.count = 0
    local norm = state.gradient_norm
    if not is_finite(1 / norm) then
      return nil
    end
    assign(direction, state.gradient):scale(-1 / norm)
    return line_search(probe, state.objective, -norm, state.radius or 1)
  end

  return function()
    local value = still_gains() and (search_with_memory() or search_downhill())
    if not value then
      return false
    end
    memory:add(state, weights, gradient)
    state.weights, weights = weights, state.weights
    state.gradient, gradient = gradient, state.gradient
    state.objective, state.gradient_norm = value, state.gradient:norm()
    return true
  end
end
