-- Figure 5: how far Equation 34 lies above Equation 31, on one random row. Both are in closed form.
local common = require "examples.figures.common"
local pacile = require "pacile"

local stds = common.log_spaced(-3, 3, 61)

local records = assert(pacile.experiment.run(function(point)
  local x, targets, w = common.integer_problem(pacile.rng(point.seed), 1)
  local problem = { x = x, targets = targets, std = point.std }
  return { gap = 1 - pacile.estimator.exact(problem):evaluate(w) / pacile.estimator.relaxed(problem):evaluate(w) }
end, { grid = { std = stds }, seeds = 100 }))

local worst = 1 - math.sqrt(math.pi) / 2
common.draw(pacile.plot.lines, "figure_05", {
  common.band("mean of 100 problems ± one standard deviation", records, "std", "gap"),
  { label = ("the limit, %.3f"):format(worst), x = { 1e-3, 1e3 }, y = { worst, worst }, style = "dashed" },
}, {
  title = "Figure 5: the relative gap of the relaxation (d = 2)",
  x_label = "the posterior's standard deviation",
  y_label = "1 − exact / relaxed",
  log_x = true,
  y_range = { 0, 0.135 },
  legend = "top left",
})
