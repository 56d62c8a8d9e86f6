-- ILE by ridge or kernel ridge regression (Eq. 7, 9 and 10). It picks λ by the task's own loss on held-out rows.
local base = require "pacile.learner.base"
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local groups = require "pacile.data.groups"
local head = require "pacile.model.head"
local kernel = require "pacile.math.kernel"
local outputs = require "pacile.learner.sparse.outputs"
local plan = require "pacile.learner.plan"
local ridge = require "pacile.learner.ridge.solve"
local sparse = require "pacile.learner.ridge.sparse"

local frozen = core.matrix.frozen

---@param task pacile.Task
---@param settings table
---@return pacile.Fit
local function fit(task, settings)
  local coordinates = head.coordinates(task.loss, task.y, settings.intercept)
  local problem = check.merge(settings,
    { x = task.x, targets = coordinates.targets, groups = task.data.groups, time = task.data.time })
  local losses = outputs.losses(task, coordinates, function(predicted)
    return head.expand(coordinates, predicted)
  end)
  local function risk_of(predicted, rows)
    return groups.means(losses(predicted, rows), batch.select(problem.groups, rows)):mean()
  end
  local solution, report
  if sparse.suits(problem) then
    solution, report = sparse.fit(problem, settings.lambda, risk_of, losses)
  else
    report = {}
    solution, report.lambda, report.leave_one_out = ridge.fit(problem, settings.lambda, risk_of)
  end
  local features = { settings.kernel and { kind = "sections", kernel = settings.kernel, centers = frozen(task.x) } }
  local planned = { method = "ridge", features = features, intercept = settings.intercept,
    penalty = report.lambda * task.x:shape(), lambda = type(settings.lambda) == "number" and settings.lambda or nil }
  return {
    head = head.new(solution, coordinates),
    means = solution.means,
    steps = features,
    report = report,
    plan = plan.of { { plan = planned, report = {} } },
  }
end

return {
  ridge = base.define("ridge", ridge.validators, fit),
  kernel_ridge = base.define("kernel_ridge", check.merge(ridge.validators, {
    kernel = check.default(kernel.validator, { name = "rbf" }),
  }), fit),
}
