-- Steps that are whole linear models: scores, and then a link that turns them into predicted targets.
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local operations = require "pacile.math.operations"
local steps = require "pacile.features.steps"

local solvers = core.solvers

local linear = {}

-- The link of "squared" leaves the scores as they are.
local LINK = check.required(check.one_of("squared", "logistic", "softmax"))

---@param weights pacile.Matrix a row for each feature, and a last one for the intercept; it may be sparse
---@param link pacile.Link
---@return pacile.Step
function linear.exact(weights, link)
  return { kind = "linear", weights = core.matrix.freeze(weights), link = link }
end

---The weights whose scores are calibrated. It works in place.
---@param weights pacile.Matrix
---@param fitted pacile.Calibration of the scores alone
---@return pacile.Matrix
function linear.calibrated(weights, fitted)
  solvers.shift_intercept(weights:scale(fitted.gains[1]), fitted.shift)
  return weights
end

steps.kinds.linear = {
  saved = { weights = check.required(envelope.matrix), link = LINK },
  apply = function(step, x)
    return core.link.apply(step.link, solvers.scores(x, step.weights))
  end,
  width = function(step, width)
    local rows, outputs = step.weights:shape()
    return rows == width + 1 and outputs
  end,
  lower = function(step, x)
    local last, slice = step.weights:shape(), core.matrix.slice
    local weights, intercept = slice(step.weights, 1, last - 1):transpose(), slice(step.weights, last, last)
    return operations.link(operations.product(x, weights, intercept), step.link)
  end,
}

---The same with each weight rounded to a byte, as src/core/solvers/packed.h describes.
---@param weights pacile.Matrix
---@param link pacile.Link
---@return pacile.Step
function linear.packed(weights, link)
  local bytes, units, intercept = solvers.pack(weights)
  return { kind = "packed", bytes = bytes, units = units, intercept = intercept, link = link }
end

steps.kinds.packed = {
  saved = {
    bytes = check.required(envelope.bytes),
    units = check.required(envelope.dense),
    intercept = check.required(envelope.dense),
    link = LINK,
  },
  apply = function(step, x)
    return core.link.apply(step.link, solvers.packed_scores(x, step.bytes, step.units, step.intercept))
  end,
  width = function(step, width)
    local rows, outputs = step.units:shape()
    local fits = rows == 1 and check.has_shape(step.intercept, 1, outputs) and #step.bytes == width * (1 + outputs)
    return fits and outputs
  end,
  store = function(step)
    return check.merge(step, { bytes = envelope.store_bytes(step.bytes) })
  end,
  lower = function(step, x)
    return operations.link(operations.packed(x, step.bytes, step.units, step.intercept), step.link)
  end,
}

return linear
