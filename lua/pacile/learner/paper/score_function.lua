-- Algorithm 2: descent on score-function gradients, with the penalty's gradient that the paper leaves out.
local objectives = require "pacile.learner.paper.objectives"
local sampled = require "pacile.learner.paper.sampled"

return sampled("score_function", objectives.score_function, {})
