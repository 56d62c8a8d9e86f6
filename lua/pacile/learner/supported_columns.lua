-- Which columns a certified model may use. A reader makes its columns with every row in view: a category gets
-- one if any row has it, and their number decides between dense and sparse storage. Keeping only what the first
-- part supports, in a storage that the first part chooses, leaves no trace of the other rows.
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local schema = require "pacile.data.schema"

local columns = {}

-- Below this share of non-zero cells, rows are stored sparse and not centred.
local SPARSE_BELOW = 0.15

---@param data pacile.Data
---@return table<integer, true> the columns that exist only because some row had their category
function columns.inferred(data)
  local inferred = {}
  for _, column in ipairs(schema.inferred_features(dataset.schema(data))) do
    inferred[column] = true
  end
  return inferred
end

---Drops constant columns, and inferred categories seen only once: a column whose values all differ counts as an
---identifier, and the other rows have a say in that.
---@param data pacile.Data the first part
---@return pacile.Step
function columns.supported(data)
  local _, spreads, counts = core.features.summarize(data.x)
  local inferred, kept, cells = columns.inferred(data), {}, 0
  for column, spread in ipairs(spreads:row(1)) do
    local count = counts:get(1, column)
    if spread > 0 and (count > 1 or not inferred[column]) then
      kept[#kept + 1], cells = column, cells + count
    end
  end
  return { kind = "select", columns = kept, sparse = cells < SPARSE_BELOW * #kept * data.x:shape() }
end

---With no first part, only columns that a header declares were fixed in advance.
---@param data pacile.Data
---@return pacile.Step
function columns.declared(data)
  local inferred, kept = columns.inferred(data), {}
  for column = 1, select(2, data.x:shape()) do
    kept[#kept + 1] = not inferred[column] and column or nil
  end
  return { kind = "select", columns = kept, sparse = data.x:is_sparse() }
end

return columns
