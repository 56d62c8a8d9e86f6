-- Steps that scale columns or rows.
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local operations = require "pacile.math.operations"
local steps = require "pacile.features.steps"

local scaling = {}

---A constant column keeps its scale.
---@param spread pacile.Matrix
---@return pacile.Matrix
function scaling.divisors(spread)
  local divisors = spread:row(1)
  for column, divisor in ipairs(divisors) do
    divisors[column] = divisor > 0 and divisor or 1
  end
  return core.matrix.new { divisors }
end

---@param x pacile.Matrix
---@param settings { center?: boolean } by default, only dense rows are centred
---@return pacile.Step
function scaling.standardize(x, settings)
  local mean, spread = core.features.summarize(x)
  local center = settings.center
  if center == nil then
    center = not x:is_sparse()
  end
  return { kind = "standardize", shift = center and mean or nil, divisor = scaling.divisors(spread) }
end

local function is_row(row, width)
  return row == nil or check.has_shape(row, 1, width)
end

steps.kinds.standardize = {
  validators = { center = check.boolean },
  fit = scaling.standardize,
  saved = { shift = envelope.dense, divisor = envelope.dense },
  apply = function(step, x)
    return core.features.rescale(x, step.shift, step.divisor)
  end,
  width = function(step, width)
    return is_row(step.shift, width) and is_row(step.divisor, width) and width
  end,
  lower = function(step, x)
    return operations.rescale(x, step.shift, step.divisor)
  end,
}

---@return pacile.Step
function scaling.normalize()
  return { kind = "normalize" }
end

steps.kinds.normalize = {
  validators = {},
  fit = scaling.normalize,
  saved = {},
  apply = function(_, x)
    return core.features.normalize(x)
  end,
  width = function(_, width)
    return width
  end,
  lower = function(_, x)
    return operations.normalize(x)
  end,
}

return scaling
