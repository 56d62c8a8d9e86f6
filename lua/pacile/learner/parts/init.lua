-- Rows of items are learnt part by part: any learner of quantities regresses each item's target on its features.
-- A row's items are one group, so that no fold parts them.
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local head = require "pacile.model.head"
local items = require "pacile.data.inputs.items"
local layout = require "pacile.data.layout"
local loss_parts = require "pacile.loss.parts"
local model = require "pacile.model"
local protocol = require "pacile.loss.protocol"
local steps = require "pacile.features.steps"
local supported_columns = require "pacile.learner.supported_columns"

local matrix = core.matrix

local parts = {}

---An item's answer is its target and its number, by which held-out estimates find their way back to their rows.
local function target_of(y)
  return y:select_columns { 1 }
end

parts.loss = protocol.new {
  name = "squared",
  title = "squared error",
  output = "quantity",
  dimension = 1,
  settings = {},
  check = function() end,
  embed = target_of,
  embed_output = target_of,
  coordinates = target_of,
  decode = target_of,
  values = function(z, y)
    local errors = z - target_of(y)
    return matrix.multiply_cells(errors, errors)
  end,
}

---What a learner of parts may know of their rows.
---@class pacile.PartRows
---@field loss pacile.LossDefinition
---@field items pacile.ItemRow[]
---@field y any[]
---@field ends integer[] the last part of each row

---@class pacile.Task
---@field whole? pacile.PartRows if its rows are the parts of others

---@param schema pacile.Schema of rows of items
---@return pacile.Schema of their items, each with its target and its number
function parts.columns(schema)
  local columns = check.merge(schema.items, { outputs = 2, quantities = true })
  for _, field in ipairs { "labels", "classes", "target", "tags", "by", "given", table.unpack(layout.unit_fields) } do
    columns[field] = nil
  end
  return columns
end

---@param data pacile.Data
---@param loss pacile.LossDefinition
---@return pacile.Data
---@return pacile.PartRows
function parts.flattened(data, loss)
  local column, targets, numbers, units, ends = data.items --[=[@as pacile.ItemRow[]]=], {}, {}, {}, {}
  for row, own in ipairs(column) do
    for _, target in ipairs(loss_parts.targets(loss.parts, data.y[row], own)) do
      local part = #targets + 1
      targets[part], numbers[part] = target, part
      units[part] = data.time and data.time[row] or data.groups and data.groups[row] or row
    end
    ends[row] = #targets
  end
  local raw = items.stack(column)
  return dataset.wrap {
    x = raw.x,
    inputs = { texts = raw.texts },
    y = matrix.join { matrix.column(targets), matrix.column(numbers) },
    schema = parts.columns(dataset.schema(data)),
    groups = not data.time and units or nil,
    time = data.time and units,
    shuffled = true,
  }, { loss = loss, items = column, y = data.y, ends = ends }
end

---A linear fit as steps that end in its one score.
---@param fit { steps?: pacile.Step[], head: pacile.Head }
---@return pacile.Step[]
function parts.steps_of(fit)
  return steps.chain(fit.steps or {}, { { kind = "affine", weights = head.full_weights(fit.head):to_dense(),
    intercept = head.full_intercept(fit.head):to_dense() } })
end

---The fit of rows of items, from that of their items.
---@param fit { steps?: pacile.Step[], head: pacile.Head, report?: table }
---@param fill pacile.Matrix
---@return pacile.Fit
function parts.wrapped(fit, fill)
  return { head = { kind = "parts", fill = fill, steps = parts.steps_of(fit) }, steps = {}, means = matrix.zeros(1, 0),
    report = fit.report }
end

---@param task pacile.Task on rows of items
---@param fit_parts fun(data: pacile.Data, loss: pacile.Loss, whole: pacile.PartRows): pacile.Model
---@param picks_columns boolean it leaves out the categories that its own rows do not support
---@return pacile.Fit
function parts.fit(task, fit_parts, picks_columns)
  local has_pairs = dataset.schema(task.data).pair ~= nil
  task.loss.check(task.raw.items and task.y or task.x)
  if has_pairs ~= (task.loss.output == "pairs") then
    check.fail(has_pairs and "these rows are made of pairs, which take the matching loss, not the %s"
      or "the %s needs rows of pairs: read the file with pair, or give a list of lists of items", task.loss.title)
  end
  local flat, whole = parts.flattened(task.data, task.loss)
  local learner = { fit = function(_, data)
    return fit_parts(data, parts.loss, whole)
  end }
  local fitted = model.state(not picks_columns and next(supported_columns.inferred(flat))
    and supported_columns.fit(flat, learner) or learner:fit(flat))
  if fitted.std or fitted.head.kind then
    check.fail("rows of items take a learner of quantities, such as auto, ridge, trees, forest or lambdamart")
  end
  return check.merge(parts.wrapped(fitted, fitted.fill),
    { plan = fitted.plan and check.merge(fitted.plan, { kind = "parts", head = fitted.head }) })
end

return parts
