-- Which columns a certified model may use. A reader makes its columns with every row in view: a category gets
-- one if any row has it, and their number decides between dense and sparse storage. Keeping only what the first
-- part supports, in a storage that the first part chooses, leaves no trace of the other rows.
local check = require "pacile.support.check"
local columns = require "pacile.features.columns"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local schema = require "pacile.data.schema"
local steps = require "pacile.features.steps"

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

---Drops constant columns, and inferred categories seen only once: a column whose values all differ counts as an
---identifier, and the other rows have a say in that.
---@param x pacile.Matrix the first part
---@param inferred table<integer, true>
---@return pacile.Step
local function selection_of(x, inferred)
  local _, spreads, counts = core.features.summarize(x)
  local kept, cells = {}, 0
  for column, spread in ipairs(spreads:row(1)) do
    local count = counts:get(1, column)
    if spread > 0 and (count > 1 or not inferred[column]) then
      kept[#kept + 1], cells = column, cells + count
    end
  end
  return { kind = "select", columns = kept, sparse = cells < SPARSE_BELOW * #kept * x:shape() }
end

---The step that keeps the supported ones among a task's features.
---@param task pacile.Task
---@return pacile.Step
function supported_columns.of_task(task)
  if #task.steps > 0 then
    return selection_of(task.x, {})
  end
  return selection_of(task.data.x, supported_columns.inferred(task.data))
end

---With no first part, only columns that a header declares were fixed in advance.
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
---@param first pacile.Data
---@param learner table
---@return pacile.Model
function supported_columns.fit(first, learner)
  local selection = selection_of(first.x, supported_columns.inferred(first))
  local fill, names = core.features.summarize(first.x), {}
  for index, column in ipairs(selection.columns) do
    names[index] = first.feature_names[column]
  end
  local leading, narrowed = { selection }, dataset.parts(first)
  if #names == 0 then
    leading[2], names[1] = columns.bias(1), "constant"
  end
  narrowed.x, narrowed.warnings = steps.apply(leading, predict.filled(first.x, fill)), nil
  narrowed.schema = check.merge(narrowed.schema, { width = #names, names = names, categories = {} })
  narrowed.schema.missing_numbers = nil
  local inner = learner:fit(dataset.wrap(narrowed))
  if not model.rule.accepts(inner) then
    check.fail("a learner that returns no pacile model needs columns that were fixed in advance, but these "
      .. "categories come from the rows: declare them, or use pacile.certify_losses")
  end
  local parts, source = model.parts(inner), check.merge(dataset.schema(first))
  source.classes = parts.schema.classes
  parts.schema, parts.fill, parts.steps = source, fill, steps.chain(leading, { { kind = "restart" } }, parts.steps)
  return model.new(parts)
end

return supported_columns
