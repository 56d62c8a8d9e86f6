-- Figure 4: the penalty ε′ of Equation 29 by t. The published curves drop the ½ of its second line.
local common = require "examples.figures.common"
local pacile = require "pacile"

local SIZES = { parameters = 100, target_norm = 10 }

local function prior(kappa, t)
  return pacile.prior { m = 10000, alpha = 0.3, kappa = kappa, t = t }
end

local series, minima = {}, { label = "minima", x = {}, y = {}, style = "points" }
for k, kappa in ipairs { 0.5, 1, 2 } do
  series[k] = common.curve(("κ = %g"):format(kappa), common.log_spaced(-3, -0.01, 100), function(t)
    return prior(kappa, t):penalty(SIZES)
  end)
  minima.x[k], minima.y[k] = prior(kappa):best_t(SIZES)
end
series[#series + 1] = minima

common.draw(pacile.plot.lines, "figure_04", series, {
  title = "Figure 4: the penalty by t (N = 100, m = 10,000, α = 0.3, ‖g*‖ = 10)",
  x_label = "t",
  y_label = "ε′",
  log_x = true,
  log_y = true,
})
