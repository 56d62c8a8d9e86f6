-- Steps that compare a row with stored rows, by a kernel.
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local kernel = require "pacile.math.kernel"
local operations = require "pacile.math.operations"
local steps = require "pacile.features.steps"

local landmarks = {}

local function kernel_values(step, x)
  return kernel.between(step.kernel, x, step.centers)
end

local function centers_width(step, width)
  local count, columns = step.centers:shape()
  return columns == width and count
end

local function lower(step, x)
  return not step.kernel.hook and operations.kernel(x, step.kernel, step.centers) or nil
end

local function probe(step)
  return { kernel.probe(step.kernel, step.centers) }
end

local KERNEL, CENTERS = check.required(kernel.saved), check.required(envelope.matrix)

-- k(x, c) for each center c. Kernel ridge is a linear model on these.
steps.kinds.sections = {
  saved = { kernel = KERNEL, centers = CENTERS },
  apply = kernel_values,
  width = centers_width,
  lower = lower,
  probe = probe,
}

---Nyström features on the given landmarks.
---@param centers pacile.Matrix
---@param settings pacile.KernelSettings
---@return pacile.Step
function landmarks.at(centers, settings)
  return { kind = "nystrom", kernel = settings, centers = centers, factor = kernel.factor(settings, centers) }
end

---@param x pacile.Matrix
---@param settings { kernel: pacile.KernelSettings, landmarks: integer, seed: integer }
---@return pacile.Step
function landmarks.drawn(x, settings)
  local rows = x:shape()
  local chosen = table.move(core.rng.new(settings.seed):permutation(rows), 1, math.min(settings.landmarks, rows), 1, {})
  return landmarks.at(x:select_rows(chosen), settings.kernel)
end

-- L⁻¹ k(x, centers), where L Lᵀ is the centers' own kernel matrix.
steps.kinds.nystrom = {
  validators = {
    kernel = check.default(kernel.validator, { name = "rbf" }),
    landmarks = check.default(check.count, 1000),
    seed = check.seed,
  },
  fit = landmarks.drawn,
  saved = { kernel = KERNEL, centers = CENTERS, factor = check.required(envelope.dense) },
  apply = function(step, x)
    return core.linear.triangular_solve(step.factor, kernel_values(step, x), false)
  end,
  width = function(step, width)
    local count = centers_width(step, width)
    return count and check.has_shape(step.factor, count, count) and count
  end,
  lower = function(step, x)
    local values = lower(step, x)
    return values and operations.solve(values, step.factor)
  end,
  probe = probe,
}

return landmarks
