-- Feature steps as users list them: settings now, fitted later on a learner's own rows.
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local inputs = require "pacile.data.inputs"
local sealed = require "pacile.support.sealed"
local steps = require "pacile.features.steps"

-- Each defines its kinds of steps. To add one, write its module and list it here.
require "pacile.features.columns"
require "pacile.features.combined"
require "pacile.features.custom"
require "pacile.features.landmarks"
require "pacile.features.linear"
require "pacile.features.rank"
require "pacile.features.scaling"
require "pacile.features.squashing"
require "pacile.features.text"
require "pacile.features.trees"

local features = { constructors = {} }

---@class pacile.FeatureStep
---@field name string as in `pacile.features`
local FeatureStep = {}

local class = sealed.class { name = "feature step", fields = { "name" }, methods = FeatureStep }

for name, kind in next, steps.kinds do
  features.constructors[name] = kind.validators and function(given)
    return class.new { name = name, settings = check.settings("pacile.features." .. name, given, kind.validators) }
  end
end

features.validator = check.validator("a list of steps from pacile.features", function(value)
  return check.is_list(value) and not class.validator.accepts(value)
end, check.list_of(class.validator).convert)

---The name and function of a step that was written in Lua.
---@param feature pacile.FeatureStep
---@return string?, function?
function features.hook_of(feature)
  local settings = class.state(feature).settings
  return settings.apply and settings.name, settings.apply
end

---Fits each step on the output of the one before.
---@param list pacile.FeatureStep[]
---@param x pacile.Matrix
---@param raw pacile.Raw
---@param progress? pacile.ProgressFunction
---@return pacile.Step[] fitted
---@return pacile.Matrix output
function features.fit(list, x, raw, progress)
  local fitted = {}
  for index, feature in ipairs(list) do
    local state = class.state(feature)
    fitted[index] = steps.kinds[state.name].fit(x, state.settings, raw, progress)
    x = steps.apply({ fitted[index] }, x, raw, progress)
  end
  return fitted, x
end

---@param rows any rows of numbers, a list of texts, or a data set
---@return pacile.Raw
---@return pacile.Schema?
local function raw_of(rows)
  if type(rows) == "table" and type(rawget(rows, 1)) == "string" then
    rows = { texts = rows }
  end
  local data = dataset.has_rows(rows) and dataset.from(rows, "the data")
  local raw = data and dataset.raw(data) or { x = core.matrix.from(rows, "x") }
  core.matrix.check_cells(raw.x, "x")
  return raw, data and dataset.schema(data) or nil
end

---Learns the step from rows, outside any learner. Returns the function that applies it.
---@param rows pacile.Rows|string[]|pacile.Data
---@return fun(rows: pacile.Rows|string[]|pacile.Data): pacile.Matrix
function FeatureStep:fit(rows)
  local state, training, columns = class.state(self), raw_of(rows)
  local count, width = training.x:shape()
  if count == 0 or width == 0 and not columns then
    check.fail("a feature step can't learn from an empty x")
  end
  local fitted = { steps.kinds[state.name].fit(training.x, state.settings, training) }
  return function(new_rows)
    local raw, present = raw_of(new_rows)
    if select(2, raw.x:shape()) ~= width then
      check.fail("x has %d features, but the step was fitted on %d", select(2, raw.x:shape()), width)
    end
    for _, kind in ipairs(inputs.kinds_in(columns or {})) do
      raw[kind.name] = kind.align(raw[kind.name], columns --[[@as pacile.Schema]], present or {})
    end
    return (steps.apply(fitted, raw.x, raw))
  end
end

return features
