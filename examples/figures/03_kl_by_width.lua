-- Figure 3: the KL divergence from a standard normal prior is least when the posterior is as wide as the prior.
local common = require "examples.figures.common"
local pacile = require "pacile"

local prior = pacile.gaussian { mean = pacile.matrix.zeros(1, 10), std = 1 }
local mean = pacile.rng(1):normal(1, 10)

local curve = common.curve("N = 10", common.log_spaced(-3, 2, 201), function(std)
  return pacile.gaussian({ mean = mean, std = std }):kl(prior)
end)

common.draw(pacile.plot.lines, "figure_03", { curve }, {
  title = "Figure 3: the KL divergence by the posterior's width",
  x_label = "the posterior's standard deviation",
  y_label = "KL(Q ‖ P)",
  log_x = true,
  log_y = true,
  legend = "top left",
})
