-- Keeps a learner from the column of subgroups, where that is ignored as a feature. The model still reads it, for its
-- bounds and thresholds.
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local fingerprint = require "pacile.model.fingerprint"
local layout = require "pacile.data.layout"
local model = require "pacile.model"
local plan = require "pacile.learner.plan"
local predict = require "pacile.model.predict"
local steps = require "pacile.features.steps"
local subgroups = require "pacile.data.subgroups"

---@param schema pacile.Schema
---@return pacile.Schema
local function other_features(schema)
  local place = layout.positions(schema.names)[schema.by_only]
  local others = check.merge(schema, { width = schema.width - 1, names = check.merge(schema.names) })
  table.remove(others.names, place)
  for _, field in ipairs { "categories", "dates" } do
    others[field] = schema[field] and {}
    for _, own in ipairs(schema[field] or {}) do
      others[field][#others[field] + 1] = own.column ~= place
        and check.merge(own, { column = own.column - (own.column > place and 1 or 0) }) or nil
    end
  end
  others.by, others.by_only = schema.by ~= schema.by_only and schema.by or nil, nil
  return others
end

---@param data pacile.Data
---@param fit fun(data: pacile.Data): any
---@return any
return function(data, fit)
  local schema, narrowed, kept = dataset.schema(data), dataset.parts(data), {}
  if not schema.by_only then
    return fit(data)
  end
  local names, first = subgroups.names(check.merge(schema, { by = schema.by_only }))
  for column = 1, layout.x_columns(schema) do
    kept[#kept + 1] = (column < first or column >= first + #names) and column or nil
  end
  narrowed.x, narrowed.schema = data.x:select_columns(kept), other_features(schema)
  local inner = fit(dataset.wrap(narrowed))
  if not model.validator.accepts(inner) then
    check.fail("with by on a column that is ignored, the learner must return a pacile model")
  end
  local parts, fill = model.parts(inner), (core.features.summarize(data.x))
  local leading = { { kind = "select", columns = kept, sparse = data.x:is_sparse() },
    { kind = "restart", columns = kept } }
  parts.schema, parts.fill = check.merge(schema, { classes = parts.schema.classes }), fill
  parts.steps, parts.plan = steps.chain(leading, parts.steps), plan.after(leading, parts.plan)
  parts.fingerprint = fingerprint.of((predict.examples(parts --[[@as pacile.ModelState]], data)))
  return model.new(parts)
end
