-- The estimators: regressions, and the objectives that the paper's learners minimise.
local objectives = require "pacile.learner.paper.objectives"
local ridge = require "pacile.learner.ridge.estimators"

return {
  ridge = ridge.ridge,
  kernel_ridge = ridge.kernel_ridge,
  loss_trick = ridge.loss_trick,
  relaxed = objectives.relaxed,
  exact = objectives.exact,
  score_function = objectives.score_function,
  control_variate = objectives.control_variate,
}
