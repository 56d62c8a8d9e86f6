-- How each feature step learns from rows.
local core = require "pacile.core"
local kernel = require "pacile.math.kernel"

local fit = {}

---A constant column keeps its scale.
---@param spread pacile.Matrix
---@return pacile.Matrix
function fit.divisors(spread)
  local divisors = spread:row(1)
  for column, divisor in ipairs(divisors) do
    divisors[column] = divisor > 0 and divisor or 1
  end
  return core.matrix.new { divisors }
end

---@param x pacile.Matrix
---@param settings { center?: boolean } by default, only dense rows are centred
---@return pacile.Step
function fit.standardize(x, settings)
  local mean, spread = core.features.summarize(x)
  local center = settings.center
  if center == nil then
    center = not x:is_sparse()
  end
  return { kind = "standardize", shift = center and mean or nil, divisor = fit.divisors(spread) }
end

---@param settings { value: number }
---@return pacile.Step
function fit.bias(_, settings)
  return { kind = "bias", value = settings.value }
end

---@return pacile.Step
function fit.normalize()
  return { kind = "normalize" }
end

---Nyström features on the given landmarks.
---@param centers pacile.Matrix
---@param settings pacile.KernelSettings
---@return pacile.Step
function fit.landmarks(centers, settings)
  return { kind = "nystrom", kernel = settings, centers = centers, factor = kernel.factor(settings, centers) }
end

---@param x pacile.Matrix
---@param settings { kernel: pacile.KernelSettings, landmarks: integer, seed: integer }
---@return pacile.Step
function fit.nystrom(x, settings)
  local rows = x:shape()
  local chosen = table.move(core.rng.new(settings.seed):permutation(rows), 1, math.min(settings.landmarks, rows), 1, {})
  return fit.landmarks(x:select_rows(chosen), settings.kernel)
end

return fit
