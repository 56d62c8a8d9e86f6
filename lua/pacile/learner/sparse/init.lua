-- What `learner.auto` does with texts, and with sparse rows too wide for a kernel.
local check = require "pacile.support.check"
local head = require "pacile.model.head"
local many_outputs = require "pacile.learner.many_outputs"
local member = require "pacile.learner.sparse.member"
local outputs = require "pacile.learner.sparse.outputs"
local plan = require "pacile.learner.plan"
local steps = require "pacile.features.steps"
local text = require "pacile.features.text"

local sparse = {}

-- With more columns than this, a kernel's landmarks can't span the linear models.
local WIDE = 2500

sparse.validators = { terms = text.validators.terms }

---The texts that no listed step has made features of.
---@param task pacile.Task
---@return string[][]?
function sparse.unread_texts(task)
  for _, step in ipairs(task.steps) do
    if step.kind == "text" then
      return nil
    end
  end
  return task.raw.texts
end

---Whether a linear model should have the task to itself. Texts beside a table's columns join the blend instead.
---@param task pacile.Task
---@param selection pacile.Step of its supported columns
---@param kernel string
---@return boolean
function sparse.suits(task, selection, kernel)
  local is_wide = selection.sparse and math.min(#selection.columns, (task.x:shape())) > WIDE
  if not sparse.unread_texts(task) then
    return kernel ~= "rbf" and is_wide
  elseif kernel == "rbf" then
    check.fail('kernel = "rbf" needs features, not texts: list pacile.features.text{} in the learner\'s features')
  end
  return kernel == "linear" or is_wide or #selection.columns == 0 or many_outputs.suits(task)
end

---@param task pacile.Task
---@param selection pacile.Step
---@param settings { terms: integer, memory?: number, seed: integer, progress?: pacile.ProgressFunction }
---@return pacile.Fit
function sparse.fit(task, selection, settings)
  local many = many_outputs.suits(task)
  local coordinates = many and many_outputs.sparse_coordinates(task) or head.compact_coordinates(task.loss, task.y)
  local wanted = outputs.of(task, coordinates, task.loss.continuous and outputs.in_small_errors or nil)
  local leading = { select(2, task.x:shape()) > 0 and selection or nil }
  if select(2, wanted.targets:shape()) == 0 then
    return { head = wanted.head, steps = { outputs.NO_COLUMNS }, report = { kernel = "constant" } }
  end
  local fitted = member {
    rows = { x = steps.apply(leading, task.x), texts = sparse.unread_texts(task) },
    targets = wanted.targets,
    quantities = task.loss.continuous,
    many = many,
    losses = wanted.losses,
    groups = task.data.groups,
    time = task.data.time,
    terms = settings.terms,
    memory = settings.memory,
    seed = settings.seed,
    progress = settings.progress,
  }
  fitted.plan.mapping, fitted.name = wanted.mapping, sparse.unread_texts(task) and "text" or "sparse"
  return {
    head = wanted.head,
    plan = plan.after(leading, plan.of { fitted }),
    steps = steps.chain(leading, fitted.steps),
    held_out = wanted.held_out(fitted.trial, fitted.held_rows),
    report = check.merge(fitted.report, {
      kernel = "linear",
      sharpness = 1,
      members = { check.merge(fitted.report, { name = fitted.name, weight = 1 }) },
    }),
  }
end

return sparse
