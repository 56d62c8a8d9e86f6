-- Pictures, drawn by gnuplot when it is installed.
local goals = require "pacile.tools.plot.goals"

return {
  abstention = goals.abstention,
  evidence = goals.evidence,
  heat_map = require "pacile.tools.plot.heat_map",
  lines = require "pacile.tools.plot.lines",
  precision_recall = goals.precision_recall,
}
