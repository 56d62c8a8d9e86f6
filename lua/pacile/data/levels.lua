-- The order of classes, for the losses that depend on it.
local check = require "pacile.support.check"
local core = require "pacile.core"

local levels = {}

---@param classes string[]
---@return integer[]? values nil unless every class is a whole number
local function whole_values(classes)
  local values = {}
  for index, name in ipairs(classes) do
    values[index] = #name < 16 and name:find("^%-?[0-9]+$") and math.tointeger(tonumber(name))
    if not values[index] then
      return nil
    end
  end
  return values
end

---Classes that are whole numbers keep their values among `count` levels, which start at 1 or else at 0.
---@param schema pacile.Schema
---@param count integer
---@return string[]? classes with the levels that no row has; nil if there are none to add
function levels.completed(schema, count)
  local values = schema.classes and #schema.classes < count and whole_values(schema.classes)
  local lowest, names = values and math.min(1, values[1]), {}
  if not values or lowest < 0 or values[#values] >= lowest + count then
    return nil
  end
  for level = 1, count do
    names[level] = ("%d"):format(lowest + level - 1)
  end
  for index, value in ipairs(values) do
    if value <= (values[index - 1] or -1) then
      return nil
    end
    names[value - lowest + 1] = schema.classes[index]
  end
  return names
end

---Raises if the classes are words in no given order. Their order by bytes would make a loss on levels meaningless.
---@param schema pacile.Schema
function levels.check_order(schema)
  for _, class in ipairs(schema.sorted_classes and schema.classes[3] and schema.classes or {}) do
    if not core.read.number(class, ".") then
      check.fail("the loss needs the classes in order, and %s is no number; read the file with the option order, "
        .. "which lists them from lowest to highest", check.show(class))
    end
  end
end

---A warning, unless the user gave the order or the classes are evenly spaced whole numbers.
---@param schema pacile.Schema
---@param count integer the levels of the loss
---@return string?
function levels.warning(schema, count)
  local classes = schema.classes or {}
  local values, shown = whole_values(classes), {}
  local is_plain = values and #values == count and values[#values] - values[1] == count - 1
  if not schema.sorted_classes or is_plain then
    return nil
  end
  for index = 1, math.min(#classes, 20) do
    shown[index] = check.show(classes[index])
  end
  return ("the loss takes the classes as the levels 1 to %d, in the order %s%s; to choose another, read the file "
    .. "with the option order"):format(#classes, table.concat(shown, ", "), #classes > #shown and ", ..." or "")
end

return levels
