-- Pictures, drawn by gnuplot when it is installed.
return {
  lines = require "pacile.tools.plot.lines",
  heat_map = require "pacile.tools.plot.heat_map",
}
