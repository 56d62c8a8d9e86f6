-- The learner that chooses its own model and settings. `certify` uses it unless it is given another.
local answers = require "pacile.data.answers"
local assemble = require "pacile.learner.auto.assemble"
local base = require "pacile.learner.base"
local candidates = require "pacile.learner.auto.candidates"
local check = require "pacile.support.check"
local halving = require "pacile.learner.auto.halving"
local kernel_search = require "pacile.learner.auto.kernel_search"
local many_outputs = require "pacile.learner.many_outputs"
local narrow_categories = require "pacile.learner.auto.wide_categories"
local plan = require "pacile.learner.plan"
local quantities = require "pacile.learner.auto.quantities"
local report_progress = require "pacile.support.progress"
local samples = require "pacile.learner.sample"
local sparse = require "pacile.learner.sparse"
local steps = require "pacile.features.steps"
local supported_columns = require "pacile.learner.supported_columns"
local text_candidate = require "pacile.learner.sparse.candidate"
local with_lambdamart = require "pacile.learner.parts.ranking"
local within_model_size = require "pacile.learner.auto.model_size"

-- They define the learners to which sequences and trees are left.
require "pacile.learner.chain"
require "pacile.learner.parser"

local VALIDATORS = check.merge(sparse.validators, {
  kernel = check.default(check.one_of("auto", "linear", "rbf"), "auto"),
  memory = check.positive,
  model_size = check.positive,
  seed = check.seed,
})

---@param task pacile.Task
---@param settings table
---@param columns pacile.SupportedColumns
---@return pacile.Fit
local function choose_and_blend(task, settings, columns)
  local sample = samples.of(task, settings)
  sample.targets = task.loss.continuous and quantities.winsorized(sample.targets) or sample.targets
  local all = candidates.all(samples.with_folds(sample), columns)
  all[#all + 1] = sparse.unread_texts(task) and text_candidate(columns.selection, settings) or nil
  local finalists = halving(sample, all)
  local fit, members = assemble.blend(sample, finalists, all[1].member.report)
  fit.plan = plan.of(members, true)
  local planned = fit.plan.members
  planned[#planned + 1] = candidates.stand_in(planned, select(2, sample.targets:shape()))
  return with_lambdamart(sample, fit)
end

---@param task pacile.Task
---@param settings table
---@param columns pacile.SupportedColumns
---@return pacile.Fit
local function fit_by_shape(task, settings, columns)
  if sparse.suits(task, columns.selection, settings.kernel) then
    return sparse.fit(task, columns.selection, settings)
  elseif #columns.selection.columns > 0 and many_outputs.suits(task, settings.memory) then
    return many_outputs.fit(task, columns, settings)
  elseif settings.kernel == "auto" and #columns.selection.columns > 0 then
    return choose_and_blend(task, settings, columns)
  end
  return kernel_search(task, settings, nil, columns)
end

---@param task pacile.Task
---@param settings table
---@return pacile.Fit
local function fit_auto(task, settings)
  local specialist = answers.of_loss(task.loss).learner
  if specialist then
    return base.delegate(specialist, task, settings)
  end
  report_progress(settings.progress, "measuring the columns", 0)
  local columns, narrowed, leading = supported_columns.among(task), nil, nil
  if settings.kernel == "auto" then
    narrowed, leading = narrow_categories(task, columns, settings)
  end
  local fit = fit_by_shape(narrowed or task, settings, narrowed and supported_columns.among(narrowed) or columns)
  if leading then
    fit.steps, fit.plan = steps.chain(leading, fit.steps), plan.after(leading, fit.plan)
  end
  fit.report.members = fit.report.members or { check.merge(fit.report, { name = fit.report.kernel, weight = 1 }) }
  return fit
end

return base.define("auto", VALIDATORS, function(task, settings)
  return within_model_size(task, settings, fit_auto)
end, { shuffles = true, picks_columns = true, reads_inputs = true, smaller = "lower the setting memory, in megabytes" })
