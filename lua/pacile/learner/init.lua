-- The learners. To add one, define it with pacile.learner.base and list it here.
local ridge = require "pacile.learner.ridge"

return {
  auto = require "pacile.learner.auto",
  chain = require "pacile.learner.chain",
  lambdamart = require("pacile.learner.parts.lambdamart").new,
  logistic = require "pacile.learner.logistic",
  parser = require "pacile.learner.parser",
  ridge = ridge.ridge,
  kernel_ridge = ridge.kernel_ridge,
  trees = require "pacile.learner.trees",
  forest = require "pacile.learner.forest",
  kde = require "pacile.learner.paper.kde",
  relaxed = require "pacile.learner.paper.relaxed",
  score_function = require "pacile.learner.paper.score_function",
  stochastic_search = require "pacile.learner.paper.stochastic_search",
}
