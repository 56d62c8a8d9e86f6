-- ILE by extremely randomised trees on the embedding.
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local fit = require "pacile.learner.trees.fit"
local samples = require "pacile.learner.sample"

local VALIDATORS = {
  trees = check.default(check.count, 200),
  tries = check.count,
  least_rows = check.default(check.count, 1),
  bins = check.default(check.whole(2, 255), 255),
  seed = check.seed,
}

return base.define("forest", VALIDATORS, function(task, settings)
  local sample = samples.with_folds(samples.of(task, settings))
  local result = fit.alone(sample, fit.forest(sample, settings))
  result.report.out_of_bag = result.held_out.losses:mean()
  return result
end, { picks_columns = true, smaller = "lower trees, or raise least_rows" })
