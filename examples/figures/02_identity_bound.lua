-- Figure 2: the exponential bound on the identity (Proposition 7).
local common = require "examples.figures.common"
local pacile = require "pacile"

local x = {}
for k = 0, 100 do
  x[k + 1] = k / 100
end

local series = {}
for k, a in ipairs(common.log_spaced(0, 2, 5)) do
  local bound = pacile.bound.exponential_identity { a = a }
  series[k] = common.curve(("a = %.3g"):format(a), x, function(value)
    return bound { x = value }
  end)
end
series[#series + 1] = { label = "the identity", x = x, y = x, style = "dashed" }

common.draw(pacile.plot.lines, "figure_02", series, {
  title = "Figure 2: the exponential bound on the identity",
  x_label = "x",
  y_label = "a e / (e − 1) · (1 − exp(−x / a))",
  legend = "top left",
})
