-- Steps that pick columns, or add a constant one.
local check = require "pacile.support.check"
local core = require "pacile.core"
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
  pull_back = function(step, weights, width)
    local places = {}
    for index, column in ipairs(step.columns) do
      places[index] = { [column] = 1 }
    end
    return weights * core.matrix.sparse(places, width)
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
  pull_back = function(_, weights, width)
    return core.matrix.slice(weights:transpose(), 1, width):transpose()
  end,
}

return columns
