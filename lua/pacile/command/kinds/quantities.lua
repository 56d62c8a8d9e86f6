-- Evaluating quantities: each one's errors, in its own units and without the loss's cap.
local console = require "pacile.command.console"

local COLUMNS = { "mean_absolute_error", "root_mean_squared_error", "mean_error" }

---@type pacile.Presentation
return {
  measure = function(evaluation)
    local errors, quantities = evaluation.outputs - evaluation.data.y, {}
    local rows = errors:shape()
    for index, name in ipairs(evaluation.model.label_names) do
      local column = errors:select_columns { index }
      quantities[index] = {
        name = name,
        mean_absolute_error = column:row_norms():mean(),
        root_mean_squared_error = column:norm() / math.sqrt(rows),
        mean_error = column:mean(),
      }
    end
    return { quantities = quantities }
  end,
  tables = function(results)
    return { console.rows("quantity", results.quantities, COLUMNS) }
  end,
}
