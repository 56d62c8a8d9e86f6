-- Ridge on sparse rows with many columns. It leaves out those that no row uses, and iterates where the Gram
-- matrix would still be too large.
local check = require "pacile.support.check"
local core = require "pacile.core"
local penalized = require "pacile.learner.sparse.penalized"
local solve = require "pacile.learner.ridge.solve"
local wide = require "pacile.math.wide"

local matrix = core.matrix

local sparse = {}

-- The side of the largest Gram matrix: it takes 134 MB, and about ten seconds to choose λ from.
local LARGEST_SYSTEM = 4096
local TOLERANCE = 1e-6

---@param problem pacile.RidgeProblem
---@return boolean
function sparse.suits(problem)
  return not problem.kernel and problem.x:is_sparse() and select(2, problem.x:shape()) > LARGEST_SYSTEM
end

---@param problem pacile.RidgeProblem
---@param lambda? number|number[]
---@param losses fun(predicted: pacile.Matrix, rows: integer[]): pacile.Matrix
---@return pacile.RidgeFit, table report
local function iterate(problem, lambda, losses)
  local settings = { surrogate = "squared", lambda = lambda, losses = losses, tolerance = TOLERANCE, seed = 1 }
  local fit = penalized(check.merge(problem, settings))
  local last = fit.weights:shape()
  return {
    weights = matrix.slice(fit.weights, 1, last - 1):transpose(),
    intercept = problem.intercept and matrix.slice(fit.weights, last, last) or nil,
  }, { lambda = fit.lambda, leave_one_out = fit.trials, converged = fit.converged, steps = fit.steps }
end

---@param problem pacile.RidgeProblem
---@param lambda? number|number[]
---@param risk_of fun(predicted: pacile.Matrix, rows: integer[]): number
---@param losses fun(predicted: pacile.Matrix, rows: integer[]): pacile.Matrix
---@return pacile.RidgeFit fit its weights are sparse if few columns are in use
---@return table report
function sparse.fit(problem, lambda, risk_of, losses)
  local rows, width = problem.x:shape()
  local used, report = matrix.used_columns(problem.x), {}
  local fit
  local narrow = check.merge(problem, { x = #used < width and problem.x:select_columns(used) or nil })
  if math.min(rows, #used) > LARGEST_SYSTEM and lambda ~= 0 then
    fit, report = iterate(narrow, lambda, losses)
  else
    fit, report.lambda, report.leave_one_out = solve.fit(narrow, lambda, risk_of)
  end
  local weights = matrix.place_columns(fit.weights, used, width)
  return { weights = wide.few_in_use(problem.x) and weights or weights:to_dense(), intercept = fit.intercept }, report
end

return sparse
