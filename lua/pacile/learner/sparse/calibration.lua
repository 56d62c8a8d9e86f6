-- Platt's scaling: a gain, and a shift for each output, that make held-out scores into log-odds. A penalised fit
-- leans toward the common answers on rows unlike its own, and a margin's scores are on no such scale at all.
local core = require "pacile.core"
local lbfgs = require "pacile.math.optimize.lbfgs"

local matrix, solvers = core.matrix, core.solvers

local calibration = {}

---@class pacile.Correction
---@field gain number
---@field shift pacile.Matrix one row

---@param correction pacile.Correction
---@param scores pacile.Matrix
---@return pacile.Matrix
function calibration.of_scores(correction, scores)
  return matrix.add_row(scores * correction.gain, correction.shift)
end

---The weights that give corrected scores. It works in place.
---@param correction pacile.Correction
---@param weights pacile.Matrix
---@return pacile.Matrix
function calibration.of_weights(correction, weights)
  solvers.shift_intercept(weights:scale(correction.gain), correction.shift)
  return weights
end

---@param link pacile.Surrogate
---@param scores pacile.Matrix
---@param targets pacile.Matrix
---@return pacile.Correction
function calibration.fit(link, scores, targets)
  local _, outputs = scores:shape()
  -- The shifts and the gain's logarithm have normal priors. The more outputs share the rows, the firmer the first.
  local firmness = math.max(2, outputs)
  -- The gain moves every output, so the objective is that much steeper in it.
  local stiffness = 2 * math.sqrt(outputs)

  ---The optimiser's point is a column: the shifts, and then the gain's logarithm times the stiffness.
  local function correction_at(point)
    local gain = math.exp(point:get(outputs + 1, 1) / stiffness)
    return { gain = gain, shift = matrix.slice(point, 1, outputs):transpose() }
  end

  local function objective(point)
    local at = correction_at(point)
    if at.gain > 1e6 then
      return math.huge, point
    end
    local slopes, log_gain = calibration.of_scores(at, scores), point:get(outputs + 1, 1) / stiffness
    local value = solvers.differentiate(link, slopes, targets)
    local by_gain = (at.gain * slopes:dot(scores) + log_gain) / stiffness
    return value + (firmness * at.shift:norm() ^ 2 + log_gain ^ 2) / 2,
      matrix.stack { slopes:column_sums():add_scaled(at.shift, firmness):transpose(), { { by_gain } } }
  end

  return correction_at((lbfgs(objective, matrix.zeros(outputs + 1, 1), { steps = 25, tolerance = 1e-3 })))
end

return calibration
