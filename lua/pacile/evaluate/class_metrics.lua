-- Measures of predicted classes. Both sides are class numbers: a list, or a matrix of one column.
local check = require "pacile.support.check"
local core = require "pacile.core"
local rates = require "pacile.evaluate.rates"

local class_metrics = {}

local MOST_CLASSES = 1 << 22
local VALIDATORS = { names = check.list_of(check.string), classes = check.whole(1, MOST_CLASSES) }

---@param given any
---@param what string
---@param most integer
---@return integer[]
---@return integer largest
local function classes_in(given, what, most)
  local is_flat = type(given) == "table" and type(rawget(given, 1)) ~= "table"
  local column = (is_flat and core.matrix.column or core.matrix.from)(given, what)
  if column:shape() == 0 or select(2, column:shape()) ~= 1 then
    check.fail("%s must be one column of class numbers, not %d x %d", what, column:shape())
  end
  local classes, largest = column:column(1), 1
  for row, class in ipairs(classes) do
    classes[row] = class >= 1 and class <= most and math.tointeger(class)
      or check.fail("row %d of %s is %s, but a class must be a whole number from 1 to %d", row, what,
        check.show(class), most)
    largest = math.max(largest, classes[row])
  end
  return classes, largest
end

---@return integer[] predicted
---@return integer[] truth
---@return integer classes
---@return string[] names
local function checked(what, z, y, given)
  local settings = check.settings(what, given, VALIDATORS)
  local count = settings.names and #settings.names or settings.classes
  local predicted, most_predicted = classes_in(z, "z", count or MOST_CLASSES)
  local truth, most_true = classes_in(y, "y", count or MOST_CLASSES)
  if #predicted ~= #truth then
    check.fail("%s: there are %d predictions for %d answers", what, #predicted, #truth)
  elseif count ~= (settings.classes or count) then
    check.fail("%s: there are %d names for %d classes", what, count, settings.classes)
  end
  return predicted, truth, count or math.max(most_predicted, most_true), settings.names or {}
end

---The count of rows for each true class (a row of the matrix) and each predicted class (a column).
---@param z pacile.Rows|integer[]
---@param y pacile.Rows|integer[]
---@param settings? { names?: string[], classes?: integer } either gives the number of classes
---@return pacile.Matrix
function class_metrics.confusion(z, y, settings)
  local predicted, truth, classes = checked("pacile.metrics.confusion", z, y, settings)
  local counts = core.matrix.zeros(classes, classes)
  for row, class in ipairs(truth) do
    counts:set(class, predicted[row], counts:get(class, predicted[row]) + 1)
  end
  return counts
end

---Each class against all the others.
---@param z pacile.Rows|integer[]
---@param y pacile.Rows|integer[]
---@param settings? { names?: string[], classes?: integer }
---@return pacile.LabelReport[]
function class_metrics.per_class(z, y, settings)
  local predicted, truth, classes, names = checked("pacile.metrics.per_class", z, y, settings)
  local hits, said, support, report = {}, {}, {}, {}
  for row, class in ipairs(truth) do
    said[predicted[row]], support[class] = (said[predicted[row]] or 0) + 1, (support[class] or 0) + 1
    hits[class] = (hits[class] or 0) + (predicted[row] == class and 1 or 0)
  end
  core.check_memory(512.0 * classes, "the report on each class")
  for class = 1, classes do
    local own = hits[class] or 0
    report[class] = rates.report(own, (said[class] or 0) - own, (support[class] or 0) - own, #truth, names[class])
  end
  return report
end

return class_metrics
