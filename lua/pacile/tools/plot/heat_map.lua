-- One result of an experiment over two of its settings, as coloured cells.
local check = require "pacile.support.check"
local core = require "pacile.core"
local gnuplot = require "pacile.tools.plot.gnuplot"
local records = require "pacile.tools.experiment.records"

local WHAT = "plot.heat_map"

---@class pacile.HeatMapSettings: pacile.PlotSettings
---@field x string the cell that picks a record's column
---@field y string the cell that picks its row
---@field value string the cell that gives its colour; a record without it stays blank
---@field log? boolean whether colours follow the value's logarithm

local VALIDATORS = check.merge(gnuplot.VALIDATORS, {
  x = check.required(gnuplot.TEXT),
  y = check.required(gnuplot.TEXT),
  value = check.required(check.string),
  log = check.boolean,
})

-- Light throughout, so that the numbers on the cells can be read.
local PALETTE = 'set palette defined (0 "#fffde0", 1 "#c5e8b7", 2 "#6fc6c4", 3 "#5a8fd6")'
-- With more columns or rows than this, numbers don't fit in the cells.
local MOST_NUMBERED = 12
-- gnuplot keeps 49 bytes, which leaves room for one more character and the dots.
local LONGEST_TIC = 42

---The distinct values of one cell, in their first order.
local function categories(list, name)
  local position, labels = {}, {}
  for index, record in ipairs(list) do
    local what = ("%s: %s of record %d"):format(WHAT, name, index)
    local value = check.value(what, record[name], records.CELL)
    if not position[value] then
      local label = type(value) == "number" and core.format_number(value, "g", 6) or tostring(value)
      labels[#labels + 1] = check.value(what, label, gnuplot.TEXT)
      position[value] = #labels
    end
  end
  return position, labels
end

---gnuplot reads a tic's label as a format, and cuts it short even in the middle of a character.
local function tic_format(label)
  local kept = ""
  for character in gnuplot.printable(label):gmatch(utf8.charpattern) do
    if #kept > LONGEST_TIC then
      return kept .. "..."
    end
    kept = kept .. (character == "%" and "%%" or character)
  end
  return kept
end

local function axis(name, labels)
  local tics = {}
  for index, label in ipairs(labels) do
    tics[index] = ("%s %d"):format(gnuplot.quote(tic_format(label)), index)
  end
  return ("set %stics scale 0 (%s)\nset %srange [0.5:%d.5]"):format(name, table.concat(tics, ", "), name, #labels)
end

---Left to itself, gnuplot labels a logarithmic bar only at powers of ten, of which there may be none.
local function color_bar(low, high, logarithmic)
  if low == high then
    high = high + (high == 0 and 1.0 or math.abs(high + 0.0))
  end
  local tics = {}
  for share = 0, 1, 0.25 do
    local value = logarithmic and low ^ (1 - share) * high ^ share or low * (1 - share) + high * share
    tics[#tics + 1] = ('"%s" %s'):format(core.format_number(value, "g", 3), gnuplot.number(value))
  end
  return ("%s logscale cb\nset cbrange [%s:%s]\nset cbtics (%s)"):format(
    logarithmic and "set" or "unset",
    gnuplot.number(low),
    gnuplot.number(high),
    table.concat(tics, ", ")
  )
end

local function data_block(list, given, column_of, row_of)
  local lines, taken, low, high = { "$cells << END" }, {}, math.huge, -math.huge
  for index, record in ipairs(list) do
    local place, value = ("%d %d"):format(column_of[record[given.x]], row_of[record[given.y]]), record[given.value]
    if taken[place] then
      check.fail("%s: records %d and %d fall on one cell; see experiment.summarize", WHAT, taken[place], index)
    end
    taken[place] = index
    if value ~= nil then
      local what = ("%s: %s of record %d"):format(WHAT, given.value, index)
      check.value(what, value, given.log and check.positive or check.number)
      lines[#lines + 1] = ("%s %s %s"):format(place, gnuplot.number(value), core.format_number(value, "g", 4))
      low, high = math.min(low, value), math.max(high, value)
    end
  end
  return table.concat(lines, "\n") .. "\nEND\n" .. color_bar(low, high, given.log)
end

---Draws a cell for each record. Columns and rows come in the order of their first record, and two records on one cell
---are an error.
---@param path string
---@param list pacile.TrialRecord[]
---@param settings pacile.HeatMapSettings
---@return boolean? drawn
---@return string? problem
return function(path, list, settings)
  check.value(WHAT .. ": the path", path, gnuplot.PATH)
  list = check.value(WHAT .. ": the records", list, records.LIST)
  local given = check.settings(WHAT, settings, VALIDATORS)
  records.check_name(WHAT, list, given.value)
  given.x_label, given.y_label = given.x_label or given.x, given.y_label or given.y
  local column_of, columns = categories(list, given.x)
  local row_of, rows = categories(list, given.y)
  local cells = "plot $cells using 1:2:(0.5):(0.5):3 with boxxyerror fillstyle solid linecolor palette"
  local numbers = ', $cells using 1:2:(stringcolumn(4)) with labels font ",9"'
  local commands = {
    axis("x", columns),
    axis("y", rows),
    PALETTE,
    "unset key",
    data_block(list, given, column_of, row_of),
    cells .. (math.max(#columns, #rows) <= MOST_NUMBERED and numbers or ""),
  }
  return gnuplot.draw(WHAT, path, given, commands, records.to_csv(list, { given.x, given.y, given.value }))
end
