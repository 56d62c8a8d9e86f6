-- Figure 8: Equation 31 after 1,000 steps of Algorithm 1, with the best constant rate.
local emotions = require "examples.figures.emotions"
local pacile = require "pacile"

local RATES = { 1e-8, 1e-4, 1e-3, 1e-2 }

local data, targets = emotions.read()

emotions.heat_map(8, "Equation 31 for Algorithm 1", function(std, lambda)
  local candidates = emotions.descent_candidates(data, pacile.learner.relaxed, 1000, RATES, std, lambda)
  return emotions.least_objective(data, targets, std, lambda, candidates)
end)
