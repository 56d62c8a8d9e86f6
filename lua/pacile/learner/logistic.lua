-- Logistic regression on the embedding: a softmax where one coordinate is hot, and else a sigmoid for each.
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local core = require "pacile.core"
local head = require "pacile.model.head"
local linear = require "pacile.features.linear"
local links = require "pacile.learner.links"
local outputs = require "pacile.learner.sparse.outputs"
local penalized = require "pacile.learner.sparse.penalized"
local plan = require "pacile.learner.plan"
local steps = require "pacile.features.steps"

local VALIDATORS = {
  lambda = check.either(check.positive, check.list_of(check.positive)),
  intercept = check.default(check.boolean, true),
  tolerance = check.default(check.probability, 0.01),
  seed = check.seed,
}

---The step that drops the columns that no sparse row uses, if there are any.
---@param x pacile.Matrix
---@return pacile.Step[]
local function narrowing(x)
  local used = x:is_sparse() and core.matrix.used_columns(x)
  return used and #used < select(2, x:shape()) and { { kind = "select", columns = used, sparse = true } } or {}
end

return base.define("logistic", VALIDATORS, function(task, settings)
  local wanted = outputs.of(task, head.compact_coordinates(task.loss, task.y), outputs.in_unit_range)
  local leading = narrowing(task.x)
  if select(2, wanted.targets:shape()) == 0 then
    return { head = wanted.head, steps = { outputs.NO_COLUMNS } }
  end
  local link = links.for_probabilities(wanted.targets) --[[@as "logistic"|"softmax"]]
  local fit = penalized(check.merge(settings, {
    surrogate = link,
    x = steps.apply(leading, task.x),
    targets = wanted.targets,
    losses = wanted.losses,
    groups = task.data.groups,
    time = task.data.time,
  }))
  local last = linear.exact(fit.weights, link)
  local planned = { method = "linear", features = leading, start = last, mapping = wanted.mapping, surrogate = link,
    cost = 1 / (2 * fit.lambda * task.x:shape()), lambda = type(settings.lambda) == "number" and settings.lambda or nil,
    intercept = settings.intercept, tolerance = settings.tolerance }
  return {
    head = wanted.head,
    plan = plan.of { { plan = planned, report = {} } },
    steps = steps.chain(leading, { last }),
    held_out = wanted.held_out(fit.best, fit.held_rows),
    report = { lambda = fit.lambda, converged = fit.converged, steps = fit.steps, trials = fit.trials },
  }
end, { smaller = "give it fewer rows or features, such as by the `terms` of features.text" })
