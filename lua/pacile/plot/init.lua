-- Pictures, drawn by gnuplot when it is installed.
return {
  lines = require "pacile.plot.lines",
  heat_map = require "pacile.plot.heat_map",
}
