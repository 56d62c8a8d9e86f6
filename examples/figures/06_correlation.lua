-- Figure 6: the correlation, across draws from the posterior, of the mean error L and its control variate B.
local common = require "examples.figures.common"
local pacile = require "pacile"

local function centred_column(losses, column)
  local values = losses:select_columns { column }
  return values - values:mean()
end

local records = assert(pacile.experiment.run(function(point)
  local rng = pacile.rng(point.seed)
  local x, targets, w = common.integer_problem(rng, point.m)
  local objective = pacile.estimator.score_function { x = x, targets = targets, std = 10, samples = 500, rng = rng }
  local losses = objective:sample_losses(w)
  local l, b = centred_column(losses, 1), centred_column(losses, 2)
  return { correlation = l:dot(b) / (l:norm() * b:norm()) }
end, { grid = { m = { 10, 56, 316, 1778, 10000 } }, seeds = 100, output = common.path("figure_06"), resume = false }))

local band = common.band("mean of 100 problems ± one standard deviation", records, "m", "correlation")
common.draw(pacile.plot.lines, "figure_06", { band }, {
  title = "Figure 6: the correlation of L and B over 500 draws",
  x_label = "m",
  y_label = "correlation",
  log_x = true,
  legend = "bottom right",
})
