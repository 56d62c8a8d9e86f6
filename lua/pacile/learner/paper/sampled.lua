-- Defines a learner that descends sampled gradients of Equation 31.
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local descent = require "pacile.math.optimize.descent"
local loop = require "pacile.math.optimize.loop"
local objectives = require "pacile.learner.paper.objectives"
local pac_bayes = require "pacile.learner.paper.training"
local schedule = require "pacile.math.schedule"

local RUN_RULES = {
  steps = check.default(loop.RULES.steps, 50000),
  -- The objective's excess goes with the square of the gradient, so this leaves a few percent of it.
  tolerance = check.default(loop.RULES.tolerance, 0.1),
  average = check.boolean,
}

local SAMPLING_RULES = { samples = check.count, seed = check.seed, rng = check.rng }

---@param name string
---@param make_objective fun(settings: table): pacile.Objective
---@param rules table<string, pacile.Rule> the objective's own settings
return function(name, make_objective, rules)
  local objective_rules = check.rules(SAMPLING_RULES, rules)

  local function make_plan(problem, settings)
    local objective_settings = check.merge(problem)
    for key in pairs(objective_rules) do
      objective_settings[key] = settings[key]
    end
    return {
      objective = make_objective(objective_settings),
      stepper = descent,
      judge = objectives.exact(problem),
      schedule = schedule.adaptive(),
      -- With a schedule, the run is the paper's: it returns the last point.
      average = settings.schedule == nil,
    }
  end

  return base.define(name, check.rules(pac_bayes.RULES, RUN_RULES, objective_rules), function(task, settings)
    return pac_bayes.fit(task, settings, make_plan)
  end)
end
