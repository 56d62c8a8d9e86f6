-- Algorithms 3 and 4: descent on score-function gradients, with the squared error as a control variate.
local check = require "pacile.check"
local objectives = require "pacile.estimator.objectives"
local sampled = require "pacile.learner.sampled"

local RULES = { baseline_samples = check.whole(2), coefficient = check.number }

return sampled("stochastic_search", objectives.control_variate, RULES)
