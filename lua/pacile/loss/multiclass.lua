-- The error rate on classes, or the cost of each kind of mistake.
local check = require "pacile.support.check"
local core = require "pacile.core"
local native = require "pacile.loss.native"
local unseen = require "pacile.loss.unseen"

local multiclass = {
  name = "multiclass",
  validators = { classes = native.size, costs = check.matrix },
  from_data = native.classes_as("classes"),
  flags = { costs = "multiclass: a matrix of costs, with a row for each true class and a column for each prediction" },
}

---@param costs pacile.Matrix
---@param classes integer
local function check_costs(costs, classes)
  local rows, columns = costs:shape()
  if rows ~= classes or columns ~= classes then
    check.fail("pacile.loss.multiclass: costs must be %d by %d, not %d by %d", classes, classes, rows, columns)
  end
  core.matrix.check_cells(costs, "pacile.loss.multiclass: costs")
  if math.max(costs:max(), -costs:min()) > 1e100 then
    check.fail("pacile.loss.multiclass: costs must be at most 1e100 in size")
  elseif costs:min() == costs:max() then
    check.fail("pacile.loss.multiclass: costs are all equal, so no prediction is better than another")
  end
end

---@param costs number[][]
---@return boolean
local function all_zero_or_one(costs)
  for _, row in ipairs(costs) do
    for _, cost in ipairs(row) do
      if cost ~= 0 and cost ~= 1 then
        return false
      end
    end
  end
  return true
end

function multiclass.define(settings)
  local classes, costs = settings.classes, settings.costs
  local fields =
    { title = "error rate", output = "class", dimension = classes, c_delta = math.sqrt(classes - 1), binary = true }
  function fields.class_probabilities(scores)
    return scores
  end
  if not costs then
    fields.with_unseen = unseen.is_wrong
    return native.define("multiclass", classes, nil, fields)
  end
  check_costs(costs, classes)
  settings.costs = costs:to_table()
  local by_prediction = costs:transpose()
  fields.title, fields.levels, fields.range = "misclassification cost", classes, { costs:min(), costs:max() }
  fields.c_delta, fields.binary = by_prediction:row_norms():max(), all_zero_or_one(settings.costs)
  return native.define("multiclass", classes, by_prediction, fields)
end

return multiclass
