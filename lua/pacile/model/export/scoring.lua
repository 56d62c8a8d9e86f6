-- A model's program as runtime modules: one for each operation, and one that runs them in turn.
local check = require "pacile.support.check"
local core = require "pacile.core"
local given = require "pacile.model.given"
local operations = require "pacile.math.operations"
local program = require "pacile.model.program"
local runtime_module = require "pacile.support.runtime_module"
local scorers = require "pacile.model.scorers"
local steps = require "pacile.features.steps"
local unicode = require "pacile.model.export.unicode"

local scoring = { unicode = unicode }

---@param name string
---@param data table
---@return pacile.RuntimeModule
local function operation_module(name, data)
  return runtime_module.new("pacile.runtime.operations." .. name, data)
end

---@param operation table with the fields of a product
---@return pacile.RuntimeModule
local function product(operation)
  local weights = operation.weights
  local data = { intercept = operation.intercept or core.matrix.zeros(1, operation.width) }
  local rows, columns = weights:shape()
  if 3 * weights:count_nonzero() >= rows * columns then
    data.weights, data.by_output = weights, operation.by_output
    return operation_module("product", data)
  end
  local by_input, starts, places, values = operation.by_output and weights:transpose() or weights, { 1 }, {}, {}
  for input = 1, by_input:shape() do
    for output, weight in ipairs(by_input:row(input)) do
      if weight ~= 0 then
        places[#places + 1], values[#values + 1] = output, weight
      end
    end
    starts[input + 1] = #places + 1
  end
  data.starts, data.places, data.weights = starts, places, values
  return operation_module("product", data)
end

---A function of features that gives W x + b, as a new list.
---@param weights pacile.Matrix W, with a row for each output
---@param intercept? pacile.Matrix
---@return pacile.RuntimeModule
function scoring.product(weights, intercept)
  return product { weights = weights:transpose(), width = weights:shape(), intercept = intercept }
end

---@param what string
---@param name string
function scoring.refuse_function(what, name)
  check.fail("model:export: the %s %s is your own function, which can't be written into a file", what, check.show(name))
end

---An operation whose runtime module takes its fields as they are.
local function as_it_is(name)
  return function(operation)
    return operation_module(name, operation)
  end
end

---@type table<string, fun(operation: table): pacile.RuntimeModule>
local OPERATIONS = {
  copy = as_it_is "columns",
  select = as_it_is "columns",
  join = as_it_is "columns",
  fill = as_it_is "cells",
  rescale = as_it_is "cells",
  clip = as_it_is "cells",
  normalize = as_it_is "cells",
  link = as_it_is "cells",
  rank = as_it_is "rank",
  product = product,
  kernel = function(operation)
    return operation_module("kernel", { dots = product(operation), gamma = operation.gamma,
      squares = operation.squares, offset = operation.offset, degree = operation.degree })
  end,
  solve = function(operation)
    local lower = {}
    for row = 1, operation.width do
      table.move(operation.factor:row(row), 1, row, #lower + 1, lower)
    end
    return operation_module("solve", { lower = lower })
  end,
  -- Most bytes are near zero. Moved to the middle of ASCII, they need no escapes in a string.
  packed = function(operation)
    local rotation, rotated = ("M"):byte(), {}
    for plain = 0, 255 do
      rotated[string.char(plain)] = string.char((plain + rotation) % 256)
    end
    local bytes = operation.bytes:gsub(".", rotated)
    return operation_module("packed", check.merge(operation, { bytes = bytes, rotation = rotation }))
  end,
  trees = function(operation)
    local step = operation.step
    return runtime_module.new("pacile.runtime.trees.step", { link = step.link, offset = step.offset,
      scale = step.scale, bins = core.codec.to_base64(step.bins), bins_size = #step.bins,
      trees = core.codec.to_base64(step.trees), trees_size = #step.trees })
  end,
  scorer = function(operation)
    return operation_module("step", { apply = operation.module })
  end,
  step = function(operation)
    local step = operation.step
    local export = steps.kinds[step.kind].export
    if not export and (step.hook or step.kernel) then
      scoring.refuse_function(step.hook and "step" or "kernel", step.hook or step.kernel.hook)
    elseif not export then
      check.fail("model:export: the step %s has no exported form", check.show(step.kind))
    end
    ---@cast export function
    return operation_module("step", { apply = export(step, scoring) })
  end,
}

---@param state pacile.ModelState
---@return pacile.Operation
local function scores_of(state)
  local scorer, x, raw = scorers.of(state.head), steps.lower(state.steps, program.inputs(state))
  if scorer.lower then
    return scorer.lower(state.head, x)
  end
  local module = state.head.kind == "given" and given.export(state, "scores")
    or scorer.export and scorer.export(state.head, scoring)
    or check.fail("model:export: the scorer %s has no exported form", check.show(state.head.kind))
  return { kind = "scorer", input = x, other = raw.x, width = 0, module = module }
end

---A function of the raw row, which gives the scores.
---@param state pacile.ModelState
---@return pacile.RuntimeModule
function scoring.of(state)
  local scorer, modules, inputs, others = scorers.of(state.head), {}, {}, {}
  for place, operation in ipairs(operations.in_order(scores_of(state))) do
    if place > 1 then
      modules[place - 1] = OPERATIONS[operation.kind](operation)
      inputs[place - 1], others[place - 1] = operation.input, operation.other or 1
    end
  end
  return runtime_module.new("pacile.runtime.program",
    { operations = modules, inputs = inputs, others = others, gives_numbers = scorer.lower ~= nil })
end

return scoring
