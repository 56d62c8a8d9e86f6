-- Figures 10 and 11: the posterior's standard deviation and the penalty's weight.
local emotions = require "examples.figures.emotions"

emotions.heat_map(10, "the posterior's standard deviation", function(std)
  return std
end)

emotions.heat_map(11, "the penalty's weight λ", function(_, lambda)
  return lambda
end)
