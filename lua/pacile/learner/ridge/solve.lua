-- Fits ridge regression at one λ, or at the best of several on held-out rows.
local check = require "pacile.support.check"
local new_path = require "pacile.learner.ridge.cross_validation"
local report_progress = require "pacile.support.progress"
local system = require "pacile.learner.ridge.system"

local ridge = {}

ridge.validators = {
  lambda = check.either(check.non_negative, check.list_of(check.positive)),
  intercept = check.default(check.boolean, true),
}

---@class pacile.LambdaTrial
---@field lambda number
---@field risk number on held-out rows
---@field squared_error number on held-out rows

---The squared error breaks ties, which are common when the risk counts mistakes.
---@param trial pacile.LambdaTrial|pacile.LinearTrial
---@param best? pacile.LambdaTrial|pacile.LinearTrial
---@return any
function ridge.better(trial, best)
  if not best or trial.risk < best.risk or (trial.risk == best.risk and trial.squared_error < best.squared_error) then
    return trial
  end
  return best
end

---@param problem pacile.RidgeProblem
---@param lambda? number|number[] a default grid when nil
---@param risk_of? fun(predicted: pacile.Matrix, rows: integer[]): number the squared error by default
---@return pacile.RidgeFit fit
---@return number lambda
---@return pacile.LambdaTrial[]? trials
function ridge.fit(problem, lambda, risk_of)
  if type(lambda) == "table" and #lambda == 0 then
    check.fail("lambda must list at least one value")
  elseif type(lambda) ~= "number" and problem.x:shape() == 1 then
    lambda = lambda and lambda[1] or 1
  end
  if type(lambda) == "number" then
    return system.solve(system.of(problem), lambda), lambda
  end
  local path = new_path(problem)
  local lambdas, trials, best = type(lambda) == "table" and lambda or path.lambdas, {}, nil
  for index, candidate in ipairs(lambdas) do
    report_progress(problem.progress, "choosing lambda", index - 1, #lambdas)
    local predicted, squared_error = path.held_out(candidate)
    local risk = risk_of and risk_of(predicted, path.rows) or squared_error
    trials[index] = { lambda = candidate, risk = risk, squared_error = squared_error }
    best = ridge.better(trials[index], best)
  end
  return path.fit(best.lambda), best.lambda, trials
end

return ridge
