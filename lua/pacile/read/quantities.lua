-- Notices that a column of classes is a quantity: it has many different numbers, and some are fractions.
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"

local quantities = {}

local MOST_FRACTIONAL_CLASSES, MOST_QUIET_WHOLE_CLASSES = 20, 50

---@class pacile.NumberTally
---@field checked integer entries
---@field seen table<number, boolean>
---@field distinct integer
---@field fraction? string

---Starts to watch a column, unless the user or the file has said that it holds classes.
---@param reading pacile.Reading
---@param column pacile.Column
function quantities.watch(reading, column)
  local settings = reading.settings
  local is_settled = column.categorical or column.declared or column.type == "string" or settings.order
    or settings.only_classes or (reading.like and reading.like.classes)
  column.tally = not is_settled and { checked = 1, seen = {}, distinct = 0 } or nil
end

---The numbers that the codes stand for, or nothing if one of them is none with the file's decimal mark.
local function values_of(reading, column)
  local values = { 0 }
  for code = 2, #column.entries do
    local text = column.entries[code]
    values[code] = reading.numbers:peek(text) and reading.numbers:read(text, column, column.lines[code])
    if not values[code] then
      return nil
    end
  end
  return values
end

---Looks at the classes that are new. Once they show a quantity, the scanner reads the rest as plain numbers.
---@param reading pacile.Reading
---@param parts pacile.ScannedRows
function quantities.update(reading, parts)
  local column = reading.answers and reading.answers.columns[1]
  local tally = column and column.tally
  if not (column and tally) then
    return
  end
  for code = tally.checked + 1, #column.entries do
    local value = reading.numbers:peek(column.entries[code])
    if not value then
      column.tally = nil
      return
    end
    tally.distinct, tally.seen[value] = tally.distinct + (tally.seen[value] and 0 or 1), true
    tally.checked, tally.fraction = code, tally.fraction or value % 1 ~= 0 and column.entries[code] or nil
  end
  if tally.fraction and tally.distinct > MOST_FRACTIONAL_CLASSES then
    local values = values_of(reading, column)
    column.tally = nil
    if values then
      parts.coded, column.first_fraction = { rows = parts.rows, values = values }, tally.fraction
      column.value_of = {}
      for code = 2, #values do
        column.value_of[column.entries[code]] = values[code]
      end
      reading.answers.form, reading.known[column.index] = "quantity", nil
      cells.assign(reading, column, cells.quantity)
    end
  end
end

---Says what became of a watched column.
---@param reading pacile.Reading
---@param column pacile.Column
function quantities.warn(reading, column)
  if column.first_fraction then
    reading.source:warn({ column = column }, "read as a quantity, since it has over %d different numbers, such as %s; "
      .. "list it in categorical for classes", MOST_FRACTIONAL_CLASSES, check.show(column.first_fraction))
  elseif column.tally and column.tally.distinct > MOST_QUIET_WHOLE_CLASSES then
    reading.source:warn_about("claim", { column = column }, "each of these %d whole numbers is a class of its own; "
      .. "to predict a number, name the column in quantity instead of target", column.tally.distinct)
  end
end

return quantities
