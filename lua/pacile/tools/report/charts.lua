-- Pictures as inline SVG. Places are percentages, so that a picture takes any width while its text keeps its size.
local core = require "pacile.core"
local html = require "pacile.tools.report.html"
local map = require("pacile.math.batch").map

local charts = {}

local element = html.element

---@param share number
---@return string
local function place(share)
  return core.format_number(100 * math.max(0, math.min(1, share)) + 0.0, "f", 2) .. "%"
end

---@class pacile.Bar
---@field label pacile.Html
---@field value number
---@field text string that value, as written
---@field class? "measured"|"certified"|"reference" "measured" by default

---Bars on one scale.
---@param bars pacile.Bar[]
---@param least? number where they start, 0 by default
---@return pacile.Html
function charts.bars(bars, least)
  local low, high = least or 0, -math.huge
  for _, bar in ipairs(bars) do
    high = math.max(high, bar.value)
  end
  return element("div.bars", map(bars, function(bar)
    local size = { width = place(high > low and (bar.value - low) / (high - low) or 0), height = "100%", rx = "2" }
    return element("div", { element("span", bar.label), element("b", bar.text),
      element("svg", element("rect." .. (bar.class or "measured"), "", size), { ["aria-hidden"] = "true" }) })
  end))
end

---@class pacile.Axis
---@field title string
---@field format pacile.NumberFormat

---@class pacile.Marks
---@field x number[]
---@field y number[]
---@field style "line"|"dots"|"certified"|"reference"
---@field label string

---Round values that take in all of one coordinate.
---@param series pacile.Marks[]
---@param name "x"|"y"
---@return number[] ticks
---@return fun(value: number): number share of the way from the first to the last
local function scale(series, name)
  local low, high = math.huge, -math.huge
  for _, marks in ipairs(series) do
    for _, value in ipairs(marks[name]) do
      low, high = math.min(low, value), math.max(high, value)
    end
  end
  -- Ticks are written with four digits, so closer ones would read the same.
  local least_step = math.max((high - low) / 5, math.abs(low) / 500, 1e-9)
  local unit = 10 ^ math.floor(math.log(least_step, 10))
  local step = unit * (least_step <= unit and 1 or least_step <= 2 * unit and 2 or least_step <= 5 * unit and 5 or 10)
  local first, ticks = math.floor(low / step + 1e-9), {}
  for count = first, math.max(first + 1, math.ceil(high / step - 1e-9)) do
    ticks[#ticks + 1] = count * step
  end
  return ticks, function(value)
    return (value - ticks[1]) / (ticks[#ticks] - ticks[1])
  end
end

---@param marks pacile.Marks
---@param across fun(value: number): number
---@param up fun(value: number): number
---@return pacile.Html
local function draw(marks, across, up)
  local is_line, points = marks.style == "line" or marks.style == "reference", {}
  for index, x in ipairs(marks.x) do
    local left, top = place(across(x)), place(1 - up(marks.y[index]))
    points[index] = is_line and left:sub(1, -2) .. "," .. top:sub(1, -2)
      or element("circle." .. marks.style, "", { cx = left, cy = top, r = marks.style == "dots" and "2.5" or "6" })
  end
  return is_line and element("svg", element("polyline." .. marks.style, "", { points = table.concat(points, " ") }),
    { viewBox = "0 0 100 100", preserveAspectRatio = "none" }) or points
end

---Lines and points over two axes, with a legend.
---@param x_axis pacile.Axis
---@param y_axis pacile.Axis
---@param series pacile.Marks[]
---@return pacile.Html
function charts.plot(x_axis, y_axis, series)
  local columns, across = scale(series, "x")
  local rows, up = scale(series, "y")
  local picture = {
    map(columns, function(tick)
      local x = place(across(tick))
      return { element("line", "", { x1 = x, x2 = x, y1 = "0", y2 = "100%" }),
        element("text.below", x_axis.format(tick), { x = x, y = "100%", dy = "18" }) }
    end),
    map(rows, function(tick)
      local y = place(1 - up(tick))
      return { element("line", "", { x1 = "0", x2 = "100%", y1 = y, y2 = y }),
        element("text.beside", y_axis.format(tick), { x = "-8", y = y, dy = "4" }) }
    end),
    map(series, function(marks)
      return draw(marks, across, up)
    end),
  }
  return element("figure", {
    element("div.axis", y_axis.title),
    element("div.frame", element("svg", picture,
      { role = "img", ["aria-label"] = y_axis.title .. " against " .. x_axis.title })),
    element("div.axis below", x_axis.title),
    element("figcaption", map(series, function(marks)
      return element("span.key " .. marks.style, marks.label)
    end)),
  })
end

return charts
