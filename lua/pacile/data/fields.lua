-- Checks the fields that a user gave for a data set, and describes them in its schema.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local layout = require "pacile.data.layout"

local fields = {}

local function are_numbers(list)
  for _, item in next, list do
    if type(item) ~= "number" then
      return false
    end
  end
  return true
end

local function are_numeric_rows(list)
  for _, row in ipairs(list) do
    if not check.is_list(row) or rawlen(row) == 0 or rawlen(row) ~= rawlen(list[1]) or not are_numbers(row) then
      return false
    end
  end
  return true
end

---@param input_rows? integer of the inputs beside x, with which it may have no columns
---@param x any
---@param what string
---@return pacile.Matrix
function fields.features(x, input_rows, what)
  x = x == nil and core.matrix.zeros(input_rows or 0, 0) or x
  if not check.matrix.accepts(x) then
    check.fail("%s: x must be %s, not %s", what, check.matrix.expects, check.show(x))
  elseif type(x) == "table" and next(x) == nil then
    check.fail("%s is empty: x has no rows", what)
  end
  x = core.matrix.from(x, what .. ": x")
  local rows, columns = x:shape()
  if rows == 0 or columns == 0 and not input_rows then
    check.fail("%s is empty: x has no %s", what, rows == 0 and "rows" or "columns")
  elseif rows ~= (input_rows or rows) then
    check.fail("%s: x has %d rows, but the other inputs have %d", what, rows, input_rows)
  end
  core.matrix.check_cells(x, what .. ": x", true)
  return x
end

---@param y any
---@param rows integer
---@param stays_list boolean even if its answers look like a matrix
---@param what string
---@return pacile.Answers
function fields.answers(y, rows, stays_list, what)
  if check.is_list(y) then
    local may_convert = rawlen(y) > 0 and not stays_list
    y = table.move(y, 1, rawlen(y), 1, {})
    if may_convert and are_numbers(y) then
      y = core.matrix.column(y, what .. ": y")
    elseif may_convert and are_numeric_rows(y) then
      y = core.matrix.from(y, what .. ": y")
    end
  elseif not core.matrix.is_matrix(y) then
    check.fail("%s: y must be a matrix or a list with an answer for each row, not %s", what, check.show(y))
  end
  local answers = type(y) == "table" and #y or y:shape()
  if answers ~= rows then
    check.fail("%s: x has %d rows but y has %d", what, rows, answers)
  elseif type(y) == "table" then
    return y
  elseif select(2, y:shape()) == 0 then
    check.fail("%s is empty: y has no columns", what)
  end
  core.matrix.check_cells(y, what .. ": y")
  local stays = not y:is_sparse() or select(2, y:shape()) > batch.MOST_DENSE_LABELS
    and not core.metrics.find_non_label(y)
  return stays and y or y:to_dense()
end

local function checked_names(names, count, field, what)
  if names ~= nil and not layout.are_names(names, count) then
    check.fail("%s: %s must be a list of %sdifferent strings", what, field, count and count .. " " or "")
  end
  return names and table.move(names, 1, rawlen(names), 1, {})
end

local function check_classes(y, classes, what)
  if type(y) == "table" or select(2, y:shape()) ~= 1 then
    check.fail("%s: class_names needs y to be one column of class numbers", what)
  end
  for row, class in ipairs(y:column(1)) do
    if not classes[class] then
      check.fail("%s: y is %s in row %d, but class_names has classes 1 to %d", what, check.show(class), row, #classes)
    end
  end
end

---@param schema pacile.Schema it is changed
---@param lists table<string, any> the names that the user set
---@param columns integer
---@param what string
function fields.describe_features(schema, lists, columns, what)
  local names = checked_names(lists.feature_names, columns, "feature_names", what)
  if names or not schema.width or layout.x_columns(schema) ~= columns then
    schema.width, schema.names, schema.categories, schema.base = columns, names, {}, nil
    schema.dates, schema.text_places = nil, nil
  end
end

---@param schema pacile.Schema it is changed
---@param lists table<string, any> the names that the user set
---@param y any the answers, if there are any
---@param what string
function fields.describe_answers(schema, lists, y, what)
  local outputs = core.matrix.is_matrix(y) and select(2, y:shape()) or y and 1 or schema.outputs or 0
  local quantities = checked_names(lists.quantity_names, y and outputs, "quantity_names", what)
  local names = quantities or checked_names(lists.label_names, y and outputs, "label_names", what)
  if outputs ~= schema.outputs then
    schema.labels, schema.classes, schema.parents, schema.tags = nil, nil, nil, nil
    schema.target, schema.label_side, schema.quantities = nil, nil, nil
  end
  if quantities then
    schema.quantities, schema.classes, schema.tags, schema.target = true, nil, nil, nil
  end
  schema.outputs, schema.labels = names and #names or outputs, names or schema.labels
  local classes = checked_names(lists.class_names, nil, "class_names", what)
  if classes and y then
    check_classes(y, classes, what)
    schema.classes, schema.tags, schema.sorted_classes, schema.quantities = classes, nil, nil, nil
  end
  local parents = lists.parents
  if parents and not layout.are_parents(parents, schema.outputs) then
    check.fail("%s: parents must give each of the %d labels a parent's number, or 0", what, schema.outputs)
  end
  schema.parents = parents and table.move(parents, 1, schema.outputs, 1, {}) or schema.parents
end

return fields
