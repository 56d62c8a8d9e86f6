-- Algorithms 3 and 4: descent on score-function gradients, with the squared error as a control variate.
local check = require "pacile.support.check"
local objectives = require "pacile.learner.paper.objectives"
local sampled = require "pacile.learner.paper.sampled"

local VALIDATORS = { baseline_samples = check.whole(2), coefficient = check.number }

return sampled("stochastic_search", objectives.control_variate, VALIDATORS)
