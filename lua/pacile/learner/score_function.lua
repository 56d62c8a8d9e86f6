-- Algorithm 2: descent on score-function gradients, with the penalty's gradient that the paper leaves out.
local objectives = require "pacile.estimator.objectives"
local sampled = require "pacile.learner.sampled"

return sampled("score_function", objectives.score_function, {})
