-- ILE by gradient-boosted trees on the embedding.
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local defaults = require "pacile.learner.trees.defaults"
local fit = require "pacile.learner.trees.fit"
local quantiles = require "pacile.features.quantiles"
local samples = require "pacile.learner.sample"
local validators = require "pacile.learner.trees.validators"

-- Fewer rows can't say when to stop.
local FEWEST_TO_HOLD_OUT, ROUNDS_FOR_FEW = 10, 50

local VALIDATORS = check.merge(validators, { patience = check.count, together = check.boolean })

return base.define("trees", VALIDATORS, function(task, given)
  local sample = samples.of(task, given)
  local usual = defaults(sample.rows, select(2, sample.targets:shape()), quantiles.typical_cells(task.x))
  local settings = check.merge(usual, given) --[[@as pacile.Boosting]]
  if sample.rows < FEWEST_TO_HOLD_OUT or given.rounds and not given.patience then
    settings.rounds, settings.patience = given.rounds or ROUNDS_FOR_FEW, nil
  else
    -- A lower rate takes as many more rounds to go as far.
    local slower = math.min(100, math.max(1, usual.rate / settings.rate))
    settings.rounds = given.rounds or math.ceil(usual.rounds * slower)
    settings.patience = given.patience or math.ceil(usual.patience * slower)
    samples.with_folds(sample)
  end
  local member = fit.boosted(sample, settings)
  for name in next, VALIDATORS do
    member.plan.settings[name] = given[name]
  end
  return fit.alone(sample, member)
end, { picks_columns = true, smaller = "lower rounds, leaves or bins" })
