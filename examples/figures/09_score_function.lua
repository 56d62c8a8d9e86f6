-- Figure 9: Equation 31 after 300 steps of Algorithm 2 with M = 20, with the best constant rate. A blank cell
-- diverged at every rate.
local emotions = require "examples.figures.emotions"
local pacile = require "pacile"

local RATES = { 1e-5, 1e-4, 1e-3 }

local data, targets = emotions.read()

emotions.heat_map(9, "Equation 31 for Algorithm 2", function(std, lambda)
  local candidates = emotions.descent_candidates(data, pacile.learner.score_function, 300, RATES, std, lambda)
  return emotions.least_objective(data, targets, std, lambda, candidates)
end)
