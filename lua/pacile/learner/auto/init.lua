-- The learner that chooses its own model and settings. `certify` uses it unless it is given another.
local answers = require "pacile.data.answers"
local assemble = require "pacile.learner.auto.assemble"
local base = require "pacile.learner.base"
local blend = require "pacile.learner.auto.blend"
local check = require "pacile.support.check"
local entrants = require "pacile.learner.auto.entrants"
local kernel_search = require "pacile.learner.auto.kernel_search"
local many_outputs = require "pacile.learner.many_outputs"
local quantities = require "pacile.learner.auto.quantities"
local race = require "pacile.learner.auto.race"
local report_progress = require "pacile.support.progress"
local samples = require "pacile.learner.sample"
local sparse = require "pacile.learner.sparse"
local supported_columns = require "pacile.learner.supported_columns"
local text_entrant = require "pacile.learner.sparse.entrant"

-- It defines the learner to which sequences are left.
require "pacile.learner.chain"

local RULES = check.rules(sparse.rules, {
  kernel = check.default(check.one_of("auto", "linear", "rbf"), "auto"),
  memory = check.positive,
  seed = check.seed,
})

---The settings of the ridge regression with the most weight, or else of the linear one, which always runs.
---@param listed table[] the members' reports
---@param linear table
---@return table
local function leading_ridge(listed, linear)
  local best
  for _, report in ipairs(listed) do
    best = report.kernel and not (best and best.weight >= report.weight) and report or best
  end
  best = best or linear
  return { kernel = best.kernel, gamma = best.gamma, scaling = best.scaling, lambda = best.lambda }
end

---@param task pacile.Task
---@param settings table
---@param columns pacile.SupportedColumns
---@return pacile.Fit
local function race_and_blend(task, settings, columns)
  local sample = samples.of(task, settings)
  sample.targets = task.loss.continuous and quantities.tamed(sample.targets) or sample.targets
  local field = entrants.all(samples.with_folds(sample), columns)
  field[#field + 1] = sparse.unread_texts(task) and text_entrant(columns.selection, settings) or nil
  local finalists, all = race(sample, field)
  local chosen, weight_of = blend.weigh(blend.compare(sample, finalists))
  local members, weights, listed = {}, {}, {}
  for place, index in ipairs(chosen) do
    local runner = finalists[index]
    runner.member.steps = runner.member.refit and runner.member.refit() or runner.member.steps
    members[place], weights[place] = runner.member, weight_of[index]
    listed[place] = check.merge(runner.member.report, { name = runner.entrant.name, weight = weights[place] })
  end
  local fit
  if #members == 1 and members[1].features then
    fit, listed[1].weight = assemble.ridge(sample, members[1].plain or members[1]), 1
  else
    fit = assemble.blend(sample, members, weights)
  end
  fit.report = check.merge(fit.report, leading_ridge(listed, all[1].member.report), { members = listed })
  return fit
end

return base.define("auto", RULES, function(task, settings)
  local specialist = answers.of_loss(task.loss).learner
  if specialist then
    return base.delegate(specialist, task, settings)
  end
  report_progress(settings.progress, "measuring the columns", 0)
  local columns = supported_columns.among(task)
  local fit
  if sparse.suits(task, columns.selection, settings.kernel) then
    fit = sparse.fit(task, columns.selection, settings)
  elseif #columns.selection.columns > 0 and many_outputs.suits(task) then
    fit = many_outputs.fit(task, columns, settings)
  elseif settings.kernel == "auto" and #columns.selection.columns > 0 then
    fit = race_and_blend(task, settings, columns)
  else
    fit = kernel_search(task, settings, nil, columns)
  end
  fit.report.members = fit.report.members or { check.merge(fit.report, { name = fit.report.kernel, weight = 1 }) }
  return fit
end, { shuffles = true, picks_columns = true, reads_inputs = true, smaller = "lower the setting memory, in megabytes" })
