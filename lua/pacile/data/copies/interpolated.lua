-- Finds a class that was oversampled by interpolation, as by SMOTE. Each new row then lies on the line between two
-- others of its class. Measurements on a curve or a plane line up too, but they have far more rows near the line.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local sketch = require "pacile.data.copies.sketch"

local PROBES, FIRST_PROBES, FEWEST_COLUMNS = 100, 30, 4
-- The sines of a row that is on a line, and of one that is near it. So many may be near it for each further row on
-- it. In a plane nine are, and under 5% of lines pass by chance.
local ON, NEAR, NEAR_FOR_EACH = 0.01, 0.1, 3
-- So many probes must find such a line, and the rows of another class must hardly ever be on one.
local FEWEST_LINES, OVER_OTHERS = 12, 10
local MOST_CLASSES, MOST_COLUMNS, FEWEST_ROWS = 30, 4096, 30

---Whether two rows differ in enough columns, and by steps of different sizes. Counts and indicators line up by chance.
---@param x pacile.Matrix
local function differ_freely(x, first, second)
  local others, sizes, count = x:row(second), { [0] = true }, 0
  for column, value in ipairs(x:row(first)) do
    local size = math.abs(value - others[column])
    if size == size and not sizes[size] then
      sizes[size], count = true, count + 1
    end
  end
  return count >= FEWEST_COLUMNS
end

---How many probes of a class are in line with their nearest row and a third.
---@param x pacile.Matrix its rows, in random order
---@param scaling pacile.Matrix
local function count_lines(x, scaling)
  local sketches, lines = core.copies.project(x, scaling), 0
  local rows = batch.range(1, math.min(PROBES, (x:shape())))
  local around = sketch.neighbours(sketches, rows, sketch.EXACT)
  for row in ipairs(rows) do
    local nearest = around(row)
    if differ_freely(x, row, nearest) then
      local on, near = core.copies.in_line(sketches, row, nearest, ON, NEAR)
      lines = lines + (near <= NEAR_FOR_EACH * (on - 1) and 1 or 0)
    end
    if lines == 0 and row == FIRST_PROBES then
      break
    end
  end
  return lines
end

---@param data pacile.Data in random order, with no two rows equal
---@param scaling pacile.Matrix
---@return string? class
return function(data, scaling)
  local classes, members = dataset.schema(data).classes, {}
  if not classes or #classes > MOST_CLASSES or select(2, data.x:shape()) > MOST_COLUMNS then
    return nil
  end
  for row, class in ipairs(data.y:column(1)) do
    members[class] = members[class] or {}
    table.insert(members[class], row)
  end
  local least, most, found = PROBES, 0, nil
  for class, name in ipairs(classes) do
    if #(members[class] or {}) >= FEWEST_ROWS then
      local lines = count_lines(data.x:select_rows(members[class]), scaling)
      least, most, found = math.min(least, lines), math.max(most, lines), lines > most and name or found
    end
  end
  return most >= FEWEST_LINES and most > OVER_OTHERS * least and found or nil
end
