-- Feature steps as users list them: settings now, fitted later on a learner's own rows.
local check = require "pacile.support.check"
local core = require "pacile.core"
local fit = require "pacile.features.fit"
local kernel = require "pacile.math.kernel"
local sealed = require "pacile.support.sealed"
local steps = require "pacile.features.steps"

local features = { constructors = {} }

local RULES = {
  standardize = { center = check.boolean },
  bias = { value = check.default(check.positive, 1) },
  normalize = {},
  nystrom = {
    kernel = check.default(kernel.rule, { name = "rbf" }),
    landmarks = check.default(check.count, 1000),
    seed = check.seed,
  },
}

---@class pacile.FeatureStep
---@field name string
local FeatureStep = {}

local class = sealed.class { name = "feature step", fields = { "name" }, methods = FeatureStep }

for name, rules in next, RULES do
  features.constructors[name] = function(given)
    return class.new { name = name, settings = check.settings("pacile.features." .. name, given, rules) }
  end
end

features.rule = check.rule("a list of steps from pacile.features", function(value)
  return check.is_list(value) and not class.rule.accepts(value)
end, check.list_of(class.rule).convert)

---Fits each step on the output of the one before.
---@param list pacile.FeatureStep[]
---@param x pacile.Matrix
---@return pacile.Step[] fitted
---@return pacile.Matrix output
function features.fit(list, x)
  local fitted = {}
  for index, feature in ipairs(list) do
    local state = class.state(feature)
    fitted[index] = fit[state.name](x, state.settings)
    x = steps.apply({ fitted[index] }, x)
  end
  return fitted, x
end

local function finite_rows(rows)
  local x = core.matrix.from(rows, "x")
  core.matrix.check_cells(x, "x")
  return x
end

---Learns the step from rows, outside any learner. Returns the function that applies it.
---@param rows pacile.Rows
---@return fun(rows: pacile.Rows): pacile.Matrix
function FeatureStep:fit(rows)
  local state, training = class.state(self), finite_rows(rows)
  local count, width = training:shape()
  if count == 0 or width == 0 then
    check.fail("a feature step can't learn from an empty x")
  end
  local fitted = { fit[state.name](training, state.settings) }
  return function(new_rows)
    local x = finite_rows(new_rows)
    if select(2, x:shape()) ~= width then
      check.fail("x has %d features, but the step was fitted on %d", select(2, x:shape()), width)
    end
    return steps.apply(fitted, x)
  end
end

return features
