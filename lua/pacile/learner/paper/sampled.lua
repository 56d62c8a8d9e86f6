-- Defines a learner that descends sampled gradients of Equation 31.
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local descent = require "pacile.math.optimize.descent"
local loop = require "pacile.math.optimize.loop"
local objectives = require "pacile.learner.paper.objectives"
local pac_bayes = require "pacile.learner.paper.training"
local schedule = require "pacile.math.schedule"

local RUN_VALIDATORS = {
  steps = check.default(loop.VALIDATORS.steps, 50000),
  -- The objective's excess goes with the square of the gradient, so this leaves a few percent of it.
  tolerance = check.default(loop.VALIDATORS.tolerance, 0.1),
  average = check.boolean,
}

local SAMPLING_VALIDATORS = { samples = check.count, seed = check.seed, rng = check.rng }

---@param name string
---@param make_objective fun(settings: table): pacile.Objective
---@param validators table<string, pacile.Validator> the objective's own settings
return function(name, make_objective, validators)
  local objective_validators = check.merge(SAMPLING_VALIDATORS, validators)

  local function make_plan(problem, settings)
    local objective_settings = check.merge(problem)
    for key in pairs(objective_validators) do
      objective_settings[key] = settings[key]
    end
    return {
      objective = make_objective(objective_settings),
      stepper = descent,
      exact_objective = objectives.exact(problem),
      schedule = schedule.adaptive(),
      -- With a schedule, the run is the paper's: it returns the last point.
      average = settings.schedule == nil,
    }
  end

  return base.define(name, check.merge(pac_bayes.VALIDATORS, RUN_VALIDATORS, objective_validators),
    function(task, settings)
      return pac_bayes.fit(task, settings, make_plan)
    end)
end
