-- The public ways to make a data set from Lua values.
local align = require "pacile.data.align"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local inputs = require "pacile.data.inputs"

local data = { concat = align.concat, missing = core.matrix.missing }

local FIELDS = {
  x = check.validator(check.matrix.expects, check.matrix.accepts),
  y = check.validator("a matrix or a list with an answer for each row", check.matrix.accepts),
  feature_names = check.table,
  label_names = check.table,
  class_names = check.table,
  parents = check.table,
  quantity_names = check.table,
  groups = check.table,
  time = check.either(check.boolean, check.table),
}
for _, kind in ipairs(inputs.kinds) do
  for _, field in ipairs(kind.fields) do
    FIELDS[field] = check.table
  end
end

---A data set from matrices or tables, which it shares. It needs `x`, `texts`, `tokens` or `items`, and takes `y`,
---`tags`, `trees`, `groups`, `time`, `parents`, `feature_names`, `label_names`, `class_names` and `quantity_names`.
---A flat list of numbers in `y` becomes one column.
---@param fields table
---@return pacile.Data
function data.new(fields)
  local checked = check.settings("data.new", fields, FIELDS)
  if not dataset.has_rows(checked) then
    check.fail("data.new needs the setting x, %s; or texts, or tokens, or items", check.matrix.expects)
  end
  return dataset.from(checked, "data.new")
end

return data
