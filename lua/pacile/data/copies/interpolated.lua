-- Finds a class that was oversampled by interpolation, as by SMOTE. Each new row then lies on the line between two
-- others of its class, which three measurements in several columns never do by chance.
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local sketch = require "pacile.data.copies.sketch"

local PROBES, FIRST_PROBES, TOLERANCE, FEWEST_COLUMNS = 100, 30, 0.01, 4
-- This share of a class must be on such lines, and the rows of another class must hardly ever be.
local LEAST_SHARE, OVER_OTHERS = 0.08, 10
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

---The share of a class's rows that are in line with their nearest row and a third.
---@param x pacile.Matrix its rows, in random order
---@param scaling pacile.Matrix
local function share_in_line(x, scaling)
  local sketches, lines = core.copies.project(x, scaling), 0
  local probes = math.min(PROBES, (x:shape()))
  for row = 1, probes do
    local nearest = core.copies.neighbours(sketches, row, sketch.EXACT)
    lines = lines + (differ_freely(x, row, nearest) and core.copies.collinear(sketches, row, nearest, TOLERANCE)
      and 1 or 0)
    if lines == 0 and row == FIRST_PROBES then
      break
    end
  end
  return lines / probes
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
  local least, most, found = 1, 0, nil
  for class, name in ipairs(classes) do
    if #(members[class] or {}) >= FEWEST_ROWS then
      local share = share_in_line(data.x:select_rows(members[class]), scaling)
      least, most, found = math.min(least, share), math.max(most, share), share > most and name or found
    end
  end
  return most >= LEAST_SHARE and most > OVER_OTHERS * least and found or nil
end
