-- Figure 7: Equation 31 at the ridge regressor, with the best of ridge's λ.
local emotions = require "examples.figures.emotions"

local data, targets = emotions.read()
local candidates = emotions.ridge_candidates(data, targets, emotions.convention())

emotions.heat_map(7, "Equation 31 for ridge", function(std, lambda)
  return emotions.least_objective(data, targets, std, lambda, candidates)
end)
