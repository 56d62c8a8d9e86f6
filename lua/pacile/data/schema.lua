-- What models need to remember their columns and to find them again in other data.
local align = require "pacile.data.align"
local check = require "pacile.support.check"
local dataset = require "pacile.data.dataset"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"

local schema = {
  align = align.to,
  feature_names = layout.feature_names,
  label_names = layout.label_names,
  class_names = layout.class_names,
  inferred_features = layout.inferred_features,
  mark_missing = layout.mark_missing,
  x_columns = layout.x_columns,
}

---Checks a schema that came from an untrusted file.
---@param columns any
---@return boolean? valid
---@return string? problem
function schema.validate(columns)
  local valid, problem = layout.validate(columns)
  local kinds = valid and inputs.kinds_in(columns) or {}
  for _, kind in ipairs(kinds) do
    if not kind.is_valid(columns, schema.validate) then
      return nil, ('the description of the columns has a bad "%s"'):format(kind.name)
    end
  end
  if valid and columns.width == 0 and #kinds == 0 and not columns.given then
    return nil, 'the description of the columns has a bad "width"'
  end
  return valid, problem
end

local attached = setmetatable({}, { __mode = "k" })

---Lets the option `like` take this model.
---@param model any
---@param columns pacile.Schema
function schema.attach(model, columns)
  attached[model] = columns
end

schema.validator = check.validator("a data set or a model", function(value)
  return attached[value] ~= nil or dataset.is(value)
end)

---@param value any a data set or a model
---@return pacile.Schema
function schema.of(value)
  return attached[value] or dataset.schema(dataset.from(value, "the data"))
end

return schema
