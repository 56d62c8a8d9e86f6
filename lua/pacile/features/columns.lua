-- Steps that pick columns, or add a constant one.
local check = require "pacile.support.check"
local core = require "pacile.core"
local operations = require "pacile.math.operations"
local steps = require "pacile.features.steps"

local columns = {}

-- It also fixes the storage, which may have been chosen with other rows in view.
steps.kinds.select = {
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
  lower = function(step, x)
    local chosen = operations.select(x, step.columns)
    return step.sparse and chosen or operations.dense(chosen)
  end,
}

---@param value number
---@return pacile.Step
function columns.bias(value)
  return { kind = "bias", value = value }
end

steps.kinds.bias = {
  validators = { value = check.default(check.positive, 1) },
  fit = function(_, settings)
    return columns.bias(settings.value)
  end,
  saved = { value = check.required(check.number) },
  apply = function(step, x)
    return core.matrix.join { x, core.matrix.zeros(x:shape(), 1) + step.value }
  end,
  width = function(_, width)
    return width + 1
  end,
  lower = function(step, x)
    local constant = operations.product(operations.select(x, {}), core.matrix.zeros(1, 0),
      core.matrix.new { { step.value } })
    return operations.join(x, constant)
  end,
}

return columns
