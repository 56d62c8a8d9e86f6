-- Ridge and kernel ridge regression on any targets (Eq. 9 and 10), and the loss trick (Eq. 12).
local check = require "pacile.support.check"
local core = require "pacile.core"
local kernel = require "pacile.math.kernel"
local ridge = require "pacile.learner.ridge.solve"

local estimators = {}

local VALIDATORS = check.merge(ridge.validators, {
  x = check.required(check.matrix),
  targets = check.matrix,
  progress = check.callback,
})
local KERNEL_VALIDATORS = check.merge(VALIDATORS, { kernel = check.required(kernel.validator) })

---Without targets, the regression is on the identity, so its scores are the weights α(x) of the training rows.
local function estimate(what, settings, row_map)
  local rows, width = settings.x:shape()
  local targets = settings.targets or core.matrix.identity(rows)
  local target_rows, outputs = targets:shape()
  if rows == 0 or width == 0 or outputs == 0 then
    check.fail("%s: the data is empty", what)
  elseif target_rows ~= rows then
    check.fail("%s: x has %d rows but targets has %d", what, rows, target_rows)
  end
  core.matrix.check_cells(settings.x, what .. ": x")
  core.matrix.check_cells(targets, what .. ": targets")
  settings.targets = targets:is_sparse() and targets:to_dense() or targets
  local fit, lambda = ridge.fit(settings, settings.lambda)
  local intercept = fit.intercept or core.matrix.zeros(1, outputs)
  core.matrix.check_cells(fit.weights, what .. ": the solution")
  core.matrix.check_cells(intercept, what .. ": the intercept")
  return core.estimator.new(fit.weights, intercept, lambda, row_map)
end

---Ridge regression on any targets, with λ chosen by the leave-one-out squared error. Without `targets`, its scores are
---the weights α(x) of the training rows. It also takes `progress`.
---@param given { x: pacile.Rows, targets?: pacile.Rows, lambda?: number|number[], intercept?: boolean }
---@return pacile.Estimator
function estimators.ridge(given)
  return estimate("pacile.estimator.ridge", check.settings("pacile.estimator.ridge", given, VALIDATORS))
end

---Kernel ridge regression, as `estimator.ridge` is linear. It also takes `intercept` and `progress`.
---@param given { x: pacile.Rows, targets?: pacile.Rows, kernel: pacile.Kernel, lambda?: number|number[] }
---@return pacile.Estimator
function estimators.kernel_ridge(given)
  local settings = check.settings("pacile.estimator.kernel_ridge", given, KERNEL_VALIDATORS)
  local chosen, centers = settings.kernel, core.matrix.frozen(settings.x)
  return estimate("pacile.estimator.kernel_ridge", settings, function(x)
    return kernel.between(chosen, x, centers)
  end)
end

local list = check.required(check.validator("a list of at least one value", function(value)
  return check.is_list(value) and rawlen(value) > 0
end))
local TRICK_VALIDATORS = {
  alphas = check.required(check.matrix),
  loss = check.required(check.callback),
  answers = list,
  candidates = list,
}

---For each row of alphas, the first candidate z that minimises Σᵢ αᵢ loss(z, answers[i]). It needs no embedding.
---@param given { alphas: pacile.Rows, loss: (fun(z: any, y: any): number), answers: any[], candidates: any[] }
---@return any[]
function estimators.loss_trick(given)
  local what = "pacile.estimator.loss_trick"
  local settings = check.settings(what, given, TRICK_VALIDATORS)
  local candidates, answers, losses = settings.candidates, settings.answers, {}
  local rows, columns = settings.alphas:shape()
  if columns ~= #answers then
    check.fail("%s: alphas has %d columns for %d answers", what, columns, #answers)
  end
  core.matrix.check_cells(settings.alphas, what .. ": alphas")
  for index = 1, #candidates do
    losses[index] = {}
    for row = 1, columns do
      losses[index][row] = check.value(what .. ": a loss", settings.loss(candidates[index], answers[row]), check.number)
    end
  end
  local expected, predictions = core.matrix.product(settings.alphas, losses, "b"), {}
  for row = 1, rows do
    local costs, best = expected:row(row), 1
    for index, cost in ipairs(costs) do
      best = cost < costs[best] and index or best
    end
    predictions[row] = candidates[best]
  end
  return predictions
end

return estimators
