-- Linear discriminant analysis, as a candidate for the blend. With many classes and few rows of each, one shared
-- covariance learns far faster than least squares or trees do.
local core = require "pacile.core"
local discriminants = require "pacile.learner.many_outputs.discriminants"
local folds = require "pacile.data.folds"
local moments = require "pacile.learner.ridge.moments"
local steps = require "pacile.features.steps"

local LAMBDAS = { 1e-3, 0.3 }

---@param sample pacile.Sample whose targets are the indicators of classes
---@param scaling pacile.Scaling
---@return pacile.Member
return function(sample, scaling)
  local source, held = { x = sample.x, targets = sample.targets:to_sparse(), progress = sample.progress }, {}
  for place, fold in ipairs(folds.list(sample.folds)) do
    local sums = moments.add_features(nil, scaling.steps, source, fold.train)
    local features = steps.apply(scaling.steps, sample.x:select_rows(fold.test))
    for index, lambda in ipairs(LAMBDAS) do
      held[index] = held[index] or {}
      held[index][place] = steps.apply(discriminants.classes(sums, lambda, 1), features)
    end
  end
  local truth, best = sample.targets:select_rows(sample.scored), nil
  for index, lambda in ipairs(LAMBDAS) do
    local estimates = core.matrix.stack(held[index])
    local error = (estimates - truth):norm()
    best = best and best.error <= error and best or { error = error, held = estimates, lambda = lambda }
  end
  local solved = discriminants.classes(moments.add_features(nil, scaling.steps, source), best.lambda, 1)
  return {
    steps = steps.chain(scaling.steps, solved),
    held = best.held,
    report = { scaling = scaling.name, lambda = best.lambda },
    plan = { method = "discriminant", features = scaling.steps, solve = "classes" },
  }
end
