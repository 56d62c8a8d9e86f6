-- Fitted feature steps. Each is a plain table with a kind, so a model saves it as it is.
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local kernel = require "pacile.math.kernel"

local steps = {}

---@class pacile.Step
---@field kind string
---@field [string] any

---@class pacile.StepKind
---@field saved table<string, pacile.Rule> its fields in a file
---@field apply fun(step: pacile.Step, x: pacile.Matrix): pacile.Matrix
---@field width fun(step: pacile.Step, width: integer): integer|false the output's, or false if the input does not fit
---For an affine step: weights on its output, as weights on its input.
---@field pull_back? fun(step: pacile.Step, weights: pacile.Matrix, width: integer): pacile.Matrix

local function is_row(row, width)
  return row == nil or check.has_shape(row, 1, width)
end

local function kernel_sections(step, x)
  return kernel.between(step.kernel, x, step.centers)
end

local function centers_width(step, width)
  local count, columns = step.centers:shape()
  return columns == width and count
end

local CENTERS = { kernel = check.required(kernel.saved), centers = check.required(envelope.matrix) }

---@type table<string, pacile.StepKind>
local KINDS = {
  -- It also fixes the storage, which may have been chosen with other rows in view.
  select = {
    saved = { columns = check.required(check.list_of(check.count)), sparse = check.required(check.boolean) },
    apply = function(step, x)
      x = x:select_columns(step.columns)
      if x:is_sparse() == step.sparse then
        return x
      end
      return step.sparse and x:to_sparse() or x:to_dense()
    end,
    width = function(step, width)
      for _, column in ipairs(step.columns) do
        if column > width then
          return false
        end
      end
      return #step.columns
    end,
    pull_back = function(step, weights, width)
      local places = {}
      for index, column in ipairs(step.columns) do
        places[index] = { [column] = 1 }
      end
      return weights * core.matrix.sparse(places, width)
    end,
  },
  standardize = {
    saved = { shift = envelope.dense, divisor = envelope.dense },
    apply = function(step, x)
      return core.features.rescale(x, step.shift, step.divisor)
    end,
    width = function(step, width)
      return is_row(step.shift, width) and is_row(step.divisor, width) and width
    end,
    pull_back = function(step, weights)
      return core.features.rescale(weights, nil, step.divisor)
    end,
  },
  bias = {
    saved = { value = check.required(check.number) },
    apply = function(step, x)
      return core.matrix.join { x, core.matrix.zeros(x:shape(), 1) + step.value }
    end,
    width = function(_, width)
      return width + 1
    end,
    pull_back = function(_, weights, width)
      return core.matrix.slice(weights:transpose(), 1, width):transpose()
    end,
  },
  normalize = {
    saved = {},
    apply = function(_, x)
      return core.features.normalize(x)
    end,
    width = function(_, width)
      return width
    end,
  },
  -- k(x, c) for each center c. Kernel ridge is a linear model on these.
  sections = { saved = CENTERS, apply = kernel_sections, width = centers_width },
  -- L⁻¹ k(x, centers), where L Lᵀ is the centers' own kernel matrix.
  nystrom = {
    saved = check.merge(CENTERS, { factor = check.required(envelope.dense) }),
    apply = function(step, x)
      return core.linear.triangular_solve(step.factor, kernel_sections(step, x), false)
    end,
    width = function(step, width)
      local count = centers_width(step, width)
      return count and check.has_shape(step.factor, count, count) and count
    end,
  },
}

---@param list pacile.Step[]
---@param x pacile.Matrix
---@return pacile.Matrix
function steps.apply(list, x)
  for _, step in ipairs(list) do
    x = KINDS[step.kind].apply(step, x)
  end
  return x
end

---The width of the input, and after each step. Raises if a step does not fit the one before it.
---@param list pacile.Step[]
---@param width integer
---@return integer[]
function steps.widths(list, width)
  local widths = { width }
  for index, step in ipairs(list) do
    widths[index + 1] = KINDS[step.kind].width(step, widths[index])
      or check.fail("feature step %d (%s) does not take rows of %d features", index, step.kind, widths[index])
  end
  return widths
end

---Weights on the steps' output as weights on raw rows, or nil unless every step is affine.
---@param list pacile.Step[]
---@param weights pacile.Matrix
---@param width integer of raw rows
---@return pacile.Matrix?
function steps.pull_back(list, weights, width)
  local widths = steps.widths(list, width)
  for index = #list, 1, -1 do
    local pull_back = KINDS[list[index].kind].pull_back
    if not pull_back then
      return nil
    end
    weights = pull_back(list[index], weights, widths[index])
  end
  return weights
end

---One list of the steps of all the given ones.
---@param ... pacile.Step[]
---@return pacile.Step[]
function steps.chain(...)
  local all = {}
  for _, list in ipairs { ... } do
    table.move(list, 1, #list, #all + 1, all)
  end
  return all
end

---Takes a list of steps from a saved file.
steps.saved = check.list_of(check.rule("a known feature step", function(value)
  return type(value) == "table" and KINDS[value.kind] ~= nil
end, function(value, what)
  return check.settings(what, value, check.merge(KINDS[value.kind].saved, { kind = check.string }))
end))

return steps
