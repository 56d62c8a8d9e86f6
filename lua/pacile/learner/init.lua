-- The learners. To add one, define it with pacile.learner.base and list it here.
local ridge = require "pacile.learner.ridge"

return {
  ridge = ridge.ridge,
  kernel_ridge = ridge.kernel_ridge,
  kde = require "pacile.learner.kde",
  relaxed = require "pacile.learner.relaxed",
  score_function = require "pacile.learner.score_function",
  stochastic_search = require "pacile.learner.stochastic_search",
}
