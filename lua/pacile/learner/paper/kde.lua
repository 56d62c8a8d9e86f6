-- Kernel dependency estimation (Equations 45 to 47), whose output features Y are the loss's embedding or an
-- output kernel's. It minimises the repaired Theorem 24, which is ridge with λ = 1 / (4 s² m).
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local core = require "pacile.core"
local digest = require "pacile.data.digest"
local estimator = require "pacile.learner.estimators"
local kernel = require "pacile.math.kernel"
local output_kernel = require "pacile.loss.output_kernel"
local protocol = require "pacile.loss.protocol"

local VALIDATORS = {
  variance = check.positive,
  lambda = check.positive,
  output_kernel = kernel.validator,
  candidates = check.validator("a matrix or a list of outputs", check.matrix.accepts, function(value, what)
    local is_flat = type(value) == "table" and type(rawget(value, 1)) == "number"
    return core.matrix.frozen((is_flat and core.matrix.column or core.matrix.from)(value, what):to_dense())
  end),
}

local NORM_SLACK = 1e-12

---Theorem 24 needs ‖x‖ = 1, the loss ½‖Y(z) − Y(y)‖², and a decoder that picks the nearest Y(z).
local function meets_theorem_24(task)
  local norms = task.x:row_norms()
  return task.loss.counts_errors and norms:min() >= 1 - NORM_SLACK and norms:max() <= 1 + NORM_SLACK
end

---Gives the task the output kernel's embedding. By default it decodes over the different training answers.
---@param task pacile.Task
---@param settings table
local function use_output_kernel(task, settings)
  if not core.matrix.is_matrix(task.y) then
    check.fail("output_kernel needs answers that are rows of numbers")
  end
  local candidates = settings.candidates
    or core.matrix.freeze(task.y:select_rows(digest.distinct_rows(digest.matrix(task.y))))
  task.loss_object = output_kernel.wrap(task.loss_object, settings.output_kernel, candidates)
  task.loss = protocol.of(task.loss_object)
end

return base.define("kde", VALIDATORS, function(task, settings)
  if settings.output_kernel then
    use_output_kernel(task, settings)
  elseif settings.candidates then
    check.fail("pacile.learner.kde: candidates has no use without output_kernel")
  end
  local m = task.x:shape()
  -- The default is Theorem 25's.
  local lambda = settings.lambda or settings.variance and 1 / (4 * settings.variance * m) or 1 / math.sqrt(m)
  local variance = settings.variance or (1 / (4 * lambda * m))
  local targets = task.loss.embed(task.y):to_dense()
  local problem = { x = task.x, targets = targets, lambda = lambda, intercept = false, progress = settings.progress }
  local weights = estimator.ridge(problem).weights
  local residuals = core.matrix.product(task.x, weights, "b"):add_scaled(targets, -1)
  local squared_risk, squared_norm = residuals:dot(residuals) / m, weights:dot(weights)
  local objective = squared_risk + lambda * squared_norm
  local report = { converged = true, steps = 1, objective = objective, history = { objective } }
  report.lambda, report.variance = lambda, variance
  if meets_theorem_24(task) then
    report.evidence =
      { squared_risk = squared_risk, squared_norm = squared_norm, m = m, dimension = task.loss.dimension }
  end
  return { head = { weights = weights }, std = math.sqrt(variance), report = report }
end)
