-- Platt scaling: finds the gains g > 0 and the shifts c under which link(Σₖ gₖ · termₖ + c) has the least log loss on
-- held-out rows. The shifts and the gains' logarithms have normal priors, so that a few perfectly separated rows don't
-- give certainty.
local core = require "pacile.core"
local lbfgs = require "pacile.math.optimize.lbfgs"

local matrix = core.matrix

local calibration = {}

local MOST_LOG_GAIN, LIMITS = math.log(1e6), { steps = 25, tolerance = 1e-3 }

---@class pacile.CalibrationProblem
---@field link pacile.Link "logistic" or "softmax"
---@field terms pacile.Matrix[] each has the shape of the targets
---@field targets pacile.Matrix
---@field gains number[] the median of each one's prior
---@field shares_shift? boolean all the outputs have one shift
---@field by_squares? boolean minimise the Brier score, the squared error of the probabilities, in place of the log loss

---@class pacile.Calibration
---@field gains number[]
---@field shift pacile.Matrix one row, with a cell for each output

---Σₖ gₖ · termₖ + c
---@param fitted pacile.Calibration
---@param terms pacile.Matrix[]
---@return pacile.Matrix
function calibration.logits(fitted, terms)
  local logits = terms[1] * fitted.gains[1]
  for index = 2, #terms do
    logits:add_scaled(terms[index], fitted.gains[index])
  end
  return matrix.add_row(logits, fitted.shift)
end

---Returns the Brier score, and replaces each logit by the score's slope in it.
---@param link pacile.Link
---@param logits pacile.Matrix
---@param targets pacile.Matrix
---@return number
local function brier_score(link, logits, targets)
  local chances = core.link.apply(link, logits:copy())
  local score = matrix.assign(logits, chances):add_scaled(targets, -1):norm() ^ 2
  local slopes = matrix.multiply_cells(logits, chances):scale(2)
  slopes:add_scaled(link == "softmax" and matrix.scale_rows(chances, slopes:row_sums())
    or matrix.multiply_cells(chances, slopes), -1)
  return score
end

---@param problem pacile.CalibrationProblem
---@return pacile.Calibration
function calibration.fit(problem)
  local terms, outputs = problem.terms, select(2, problem.targets:shape())
  local measure = problem.by_squares and brier_score or core.solvers.differentiate
  local shifts = problem.shares_shift and 1 or outputs
  -- The more shifts share the rows, the firmer their prior, and the steeper the loss in a gain beside them.
  local precision, steepness = math.max(2, shifts), 2 * math.sqrt(shifts)

  ---The optimiser's point is a column: the shifts, and then each gain's logarithm, times the steepness.
  local function at(point)
    local gains, shift = {}, matrix.slice(point, 1, shifts):transpose()
    for index, median in ipairs(problem.gains) do
      gains[index] = median * math.exp(point:get(shifts + index, 1) / steepness)
    end
    return { gains = gains, shift = problem.shares_shift and matrix.zeros(1, outputs) + shift:sum() or shift }
  end

  local function objective(point)
    if point:max() > MOST_LOG_GAIN * steepness then
      return math.huge, point
    end
    local fitted, shift, by_gains = at(point), matrix.slice(point, 1, shifts), {}
    local slopes = calibration.logits(fitted, terms)
    local value = measure(problem.link, slopes, problem.targets) + precision * shift:norm() ^ 2 / 2
    for index, term in ipairs(terms) do
      local log_gain = point:get(shifts + index, 1) / steepness
      value, by_gains[index] = value + log_gain ^ 2 / 2, (fitted.gains[index] * slopes:dot(term) + log_gain) / steepness
    end
    local by_shifts = problem.shares_shift and matrix.column { slopes:sum() } or slopes:column_sums():transpose()
    return value, matrix.stack { by_shifts:add_scaled(shift, precision), matrix.column(by_gains) }
  end

  return at((lbfgs(objective, matrix.zeros(shifts + #terms, 1), LIMITS)))
end

return calibration
