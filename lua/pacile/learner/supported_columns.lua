-- Which columns a certified model may use. A reader makes its columns with every row in view: a category gets
-- one if any row has it, and their number decides between dense and sparse storage. Keeping only what the training
-- rows support, in a storage that they choose, leaves no trace of the other rows.
local check = require "pacile.support.check"
local columns = require "pacile.features.columns"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local model = require "pacile.model"
local plan = require "pacile.learner.plan"
local predict = require "pacile.model.predict"
local schema = require "pacile.data.schema"
local steps = require "pacile.features.steps"
local wide = require "pacile.math.wide"

local supported_columns = {}

-- Below this share of non-zero cells, rows are stored sparse and not centred.
local SPARSE_BELOW = 0.15

---@param data pacile.Data
---@return table<integer, true> the columns that exist only because some row had their category
function supported_columns.inferred(data)
  local inferred = {}
  for _, column in ipairs(schema.inferred_features(dataset.schema(data))) do
    inferred[column] = true
  end
  return inferred
end

---@class pacile.SupportedColumns
---@field selection pacile.Step
---@field means pacile.Matrix of the selected columns
---@field spreads pacile.Matrix
---@field cells number the non-zero ones in a typical row

---Drops constant columns, and inferred categories seen only once: a column whose values all differ counts as an
---identifier, and the other rows have a say in that.
---@param x pacile.Matrix the training rows
---@param inferred table<integer, true>
---@return pacile.SupportedColumns
local function supported(x, inferred)
  local used = wide.few_in_use(x)
  local means, spreads, counts = core.features.summarize(used and x:select_columns(used) or x)
  local kept, places, cells = {}, {}, 0
  for place, spread in ipairs(spreads:row(1)) do
    local column, count = used and used[place] or place, spread > 0 and counts:get(1, place)
    if count and (count > 1 or not inferred[column]) then
      kept[#kept + 1], places[#places + 1], cells = column, place, cells + count
    end
  end
  return {
    selection = { kind = "select", columns = kept, sparse = cells < SPARSE_BELOW * #kept * x:shape() },
    means = means:select_columns(places),
    spreads = spreads:select_columns(places),
    cells = cells / x:shape(),
  }
end

---@param x pacile.Matrix
---@return boolean
function supported_columns.suit_sparse(x)
  local rows, width = x:shape()
  return x:count_nonzero() < SPARSE_BELOW * rows * width
end

---The supported ones among a task's features.
---@param task pacile.Task
---@return pacile.SupportedColumns
function supported_columns.among(task)
  if #task.steps > 0 or task.runs then
    return supported(task.x, {})
  end
  return supported(task.data.x, supported_columns.inferred(task.data))
end

---With no training rows, only columns that a header declares were fixed in advance.
---@param data pacile.Data
---@return pacile.Step
function supported_columns.declared(data)
  local inferred, kept = supported_columns.inferred(data), {}
  for column = 1, select(2, data.x:shape()) do
    kept[#kept + 1] = not inferred[column] and column or nil
  end
  return { kind = "select", columns = kept, sparse = data.x:is_sparse() }
end

---Fits any learner on those columns, and returns a model that takes all of them.
---@param training pacile.Data
---@param learner table
---@return pacile.Model
function supported_columns.fit(training, learner)
  local selection = supported(training.x, supported_columns.inferred(training)).selection
  local fill, names = core.features.summarize(training.x), {}
  for index, column in ipairs(selection.columns) do
    names[index] = training.feature_names[column]
  end
  local leading, narrowed = { selection }, dataset.parts(training)
  if #names == 0 then
    leading[2], names[1] = columns.bias(1), "constant"
  end
  narrowed.x, narrowed.warnings = steps.apply(leading, predict.filled(training.x, fill)), nil
  narrowed.schema = check.merge(narrowed.schema, { width = #names, names = names, categories = {} })
  narrowed.schema.missing_numbers = nil
  local inner = learner:fit(dataset.wrap(narrowed))
  if not model.validator.accepts(inner) then
    check.fail("a learner that returns no pacile model needs columns that were fixed in advance, but these "
      .. "categories come from the rows: declare them, or use pacile.certify_losses")
  end
  local parts, source = model.parts(inner), check.merge(dataset.schema(training))
  source.classes = parts.schema.classes
  leading[#leading + 1] = { kind = "restart" }
  parts.schema, parts.fill, parts.steps = source, fill, steps.chain(leading, parts.steps)
  parts.plan = plan.after(leading, parts.plan)
  return model.new(parts)
end

return supported_columns
