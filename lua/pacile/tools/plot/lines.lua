-- Curves, each with an optional band around it.
local check = require "pacile.support.check"
local gnuplot = require "pacile.tools.plot.gnuplot"
local records = require "pacile.tools.experiment.records"

local WHAT = "plot.lines"

---@class pacile.Series
---@field x number[] the points' places
---@field y number[] their values. One that is not finite leaves a gap
---@field low? number[] the lower edge of a band
---@field high? number[] its upper edge
---@field label? string its name in the legend
---@field style? "line"|"dashed"|"points"|"line_points" "line" by default

---@class pacile.LinesSettings: pacile.PlotSettings
---@field log_x? boolean makes that axis logarithmic
---@field log_y? boolean likewise
---@field x_range? number[] the least and the greatest shown
---@field y_range? number[] likewise
---@field legend? "top its place

-- Okabe and Ito's colours, which stay apart for colour-blind readers.
local COLORS = { "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000" }

local STYLES = {
  line = "lines",
  dashed = "lines dashtype 2",
  points = "points pointtype 7",
  line_points = "linespoints pointtype 7",
}

local NUMBERS = check.list_of(check.validator("a number", function(value)
  return type(value) == "number"
end))

local SERIES_VALIDATORS = {
  x = check.required(NUMBERS),
  y = check.required(NUMBERS),
  low = NUMBERS,
  high = NUMBERS,
  label = check.default(gnuplot.TEXT, ""),
  style = check.default(check.one_of(table.unpack(check.sorted_keys(STYLES))), "line"),
}

local VALIDATORS = check.merge(gnuplot.VALIDATORS, {
  log_x = check.boolean,
  log_y = check.boolean,
  x_range = check.range,
  y_range = check.range,
  legend = check.default(check.one_of("top right", "top left", "bottom right", "bottom left", "below"), "top right"),
})

local function checked_series(given, index)
  local what = ("%s: series %d"):format(WHAT, index)
  local series = check.settings(what, given, SERIES_VALIDATORS)
  if #series.x == 0 then
    check.fail("%s has no points", what)
  elseif (series.low == nil) ~= (series.high == nil) then
    check.fail("%s needs both low and high for a band", what)
  end
  for _, name in ipairs { "y", "low", "high" } do
    if series[name] and #series[name] ~= #series.x then
      check.fail("%s has %d values of x, but %d of %s", what, #series.x, #series[name], name)
    end
  end
  return series
end

local function data_block(series, index, rows)
  local lines = { ("$series%d << END"):format(index) }
  for k, x in ipairs(series.x) do
    local y, low, high = series.y[k], series.low and series.low[k], series.high and series.high[k]
    local cells = { x, y, low, high }
    for position, value in ipairs(cells) do
      cells[position] = gnuplot.number(value)
    end
    lines[k + 1] = table.concat(cells, " ")
    rows[#rows + 1] = { series = index, label = series.label, x = x, y = y, low = low, high = high }
  end
  return table.concat(lines, "\n") .. "\nEND"
end

local function curve(series, index)
  local color = ('linecolor rgb "%s"'):format(COLORS[(index - 1) % #COLORS + 1])
  local line = ("$series%d using 1:2 with %s linewidth 2 %s title %s"):format(
    index,
    STYLES[series.style],
    color,
    gnuplot.quote(series.label)
  )
  local band = "$series%d using 1:3:4 with filledcurves fillstyle transparent solid 0.2 noborder %s notitle, "
  return (series.low and band:format(index, color) or "") .. line
end

local function axis(name, logarithmic, range)
  local low, high = range and gnuplot.number(range[1]) or "*", range and gnuplot.number(range[2]) or "*"
  return ("%s logscale %s\nset %srange [%s:%s]"):format(logarithmic and "set" or "unset", name, name, low, high)
end

---Draws lines, points and bands.
---@param path string
---@param series pacile.Series[]
---@param settings? pacile.LinesSettings
---@return boolean? drawn
---@return string? problem
return function(path, series, settings)
  check.value(WHAT .. ": the path", path, gnuplot.PATH)
  local list = check.value(WHAT .. ": the series", series, records.LIST)
  local given = check.settings(WHAT, settings, VALIDATORS)
  if #list == 0 then
    check.fail("%s needs at least one series", WHAT)
  end
  local commands = {
    axis("x", given.log_x, given.x_range),
    axis("y", given.log_y, given.y_range),
    "set grid",
    "set key " .. given.legend,
  }
  local curves, rows = {}, {}
  for index, one in ipairs(list) do
    local checked = checked_series(one, index)
    commands[#commands + 1], curves[index] = data_block(checked, index, rows), curve(checked, index)
  end
  commands[#commands + 1] = "plot " .. table.concat(curves, ", ")
  local csv = records.to_csv(rows, { "series", "label", "x", "y", "low", "high" })
  return gnuplot.draw(WHAT, path, given, commands, csv)
end
