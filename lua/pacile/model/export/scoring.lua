-- The runtime modules of a model's steps and scorer.
local check = require "pacile.support.check"
local core = require "pacile.core"
local given = require "pacile.model.given"
local predict = require "pacile.model.predict"
local runtime_module = require "pacile.support.runtime_module"
local scorers = require "pacile.model.scorers"
local steps = require "pacile.features.steps"
local unicode = require "pacile.model.export.unicode"

local scoring = { unicode = unicode }

---A function of features that gives W x + b, as a list.
---@param weights pacile.Matrix W, with a row for each output
---@param intercept? pacile.Matrix
---@return pacile.RuntimeModule
function scoring.product(weights, intercept)
  local outputs, inputs = weights:shape()
  local by_input, data = weights:transpose(), { intercept = intercept or core.matrix.zeros(1, outputs) }
  if 3 * weights:count_nonzero() >= outputs * inputs then
    data.weights = by_input
    return runtime_module.new("pacile.runtime.math.product", data)
  end
  local starts, places, values = { 1 }, {}, {}
  for input = 1, inputs do
    for output, weight in ipairs(by_input:row(input)) do
      if weight ~= 0 then
        places[#places + 1], values[#values + 1] = output, weight
      end
    end
    starts[input + 1] = #places + 1
  end
  data.starts, data.places, data.weights = starts, places, values
  return runtime_module.new("pacile.runtime.math.product", data)
end

---@param what string
---@param name string
function scoring.refuse_function(what, name)
  check.fail("model:export: the %s %s is your own function, which can't be written into a file", what, check.show(name))
end

---A function of features that gives the kernel's value with each center.
---@param settings pacile.KernelSettings
---@param centers pacile.Matrix
---@return pacile.RuntimeModule
function scoring.kernel(settings, centers)
  if settings.hook then
    scoring.refuse_function("kernel", settings.hook)
  end
  local data = check.merge(settings)
  if settings.name == "rbf" then
    local origin = core.linear.origin(centers)
    data.origin = origin:count_nonzero() > 0 and origin or nil
    centers = data.origin and core.features.rescale(centers, origin) or centers
    data.gamma = settings.gamma or (1 / select(2, centers:shape()))
    data.squares = core.matrix.multiply_cells(centers:row_norms(), centers:row_norms())
  end
  data.dots = scoring.product(centers)
  return runtime_module.new("pacile.runtime.math.kernel", data)
end

---A step whose runtime module takes its fields as they are.
local function as_it_is(module)
  return function(step)
    return runtime_module.new(module, step)
  end
end

---@type table<string, fun(step: pacile.Step): pacile.RuntimeModule?>
local STEPS = {
  select = as_it_is "pacile.runtime.features.columns",
  bias = as_it_is "pacile.runtime.features.columns",
  standardize = as_it_is "pacile.runtime.features.scaling",
  normalize = as_it_is "pacile.runtime.features.scaling",
  restart = as_it_is "pacile.runtime.features.combined",
  joined = function(step)
    local branches = {}
    for index, branch in ipairs(step.branches) do
      branches[index] = scoring.steps(branch)
    end
    return runtime_module.new("pacile.runtime.features.combined", { kind = "joined", branches = branches })
  end,
  affine = function(step)
    return scoring.product(step.weights, step.intercept)
  end,
  sections = function(step)
    return scoring.kernel(step.kernel, step.centers)
  end,
  nystrom = function(step)
    local lower = {}
    for row = 1, step.factor:shape() do
      table.move(step.factor:row(row), 1, row, #lower + 1, lower)
    end
    local kernel_values = scoring.kernel(step.kernel, step.centers)
    return runtime_module.new("pacile.runtime.features.landmarks", { kernel_values = kernel_values, lower = lower })
  end,
  custom = function(step)
    return scoring.refuse_function("step", step.hook)
  end,
}

---Weights on Nyström features are weights on the kernel's values, which saves the factor and its solve.
---@param list pacile.Step[]
---@return pacile.Step[]
local function without_factors(list)
  list = steps.chain(list)
  for index = 2, #list do
    local before, step = list[index - 1], list[index]
    if before.kind == "nystrom" and step.kind == "affine" then
      list[index - 1] = check.merge(before, { kind = "sections" })
      list[index] = check.merge(step, {
        weights = core.linear.triangular_solve(before.factor, step.weights:copy(), true),
      })
    end
  end
  return list
end

---@param list pacile.Step[]
---@param last? pacile.RuntimeModule
---@return pacile.RuntimeModule
function scoring.steps(list, last)
  local modules = {}
  for index, step in ipairs(without_factors(list)) do
    local export = steps.kinds[step.kind].export or STEPS[step.kind]
      or check.fail("model:export: the step %s has no exported form", check.show(step.kind))
    modules[index] = export(step, scoring)
  end
  modules[#modules + 1] = last
  return runtime_module.new("pacile.runtime.features.combined", { kind = "in_turn", steps = modules })
end

---@param state pacile.ModelState
---@return pacile.RuntimeModule
local function linear(state)
  local head = state.head
  local targets = { kind = "affine", weights = head.weights, intercept = head.intercept }
  return scoring.steps(steps.chain(state.steps, { targets }), runtime_module.new("pacile.runtime.head", {
    basis = head.basis and scoring.product(head.basis:transpose()),
    offset = head.offset,
    rounds = predict.rounds(state),
  }))
end

---A function of a filled row and the raw row, which gives the scores that the decision rule gets.
---@param state pacile.ModelState
---@return pacile.RuntimeModule
function scoring.of(state)
  if not state.head.kind then
    return linear(state)
  elseif state.head.kind == "given" then
    return given.export(state, "scores")
  end
  local export = scorers.of(state.head).export
  return scoring.steps(state.steps, export and export(state.head, scoring)
    or check.fail("model:export: the scorer %s has no exported form", check.show(state.head.kind)))
end

return scoring
