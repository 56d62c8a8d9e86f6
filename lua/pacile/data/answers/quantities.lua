-- One or more numbers for each row: y has a column for each quantity.
local core = require "pacile.core"
local layout = require "pacile.data.layout"

---@param y any
---@return boolean
local function has_fractions(y)
  for column = 1, core.matrix.is_matrix(y) and core.metrics.find_non_label(y) and select(2, y:shape()) or 0 do
    for _, value in ipairs(y:column(column)) do
      if value % 1 ~= 0 then
        return true
      end
    end
  end
  return false
end

---@type pacile.AnswerKind
return {
  name = "quantity",
  plural = "quantities",
  default_loss = "absolute",
  holds = function(schema, y)
    return schema.quantities or has_fractions(y)
  end,
  names = layout.label_names,
  -- Several come by name as well as in order.
  in_words = function(schema, output)
    if type(output) == "number" then
      return output
    end
    local named = {}
    for index, name in ipairs(layout.label_names(schema)) do
      named[index], named[name] = output[index], output[index]
    end
    return named
  end,
  cells = function(_, output)
    return type(output) == "number" and { output } or output
  end,
  summarize = function(data)
    local entries = {}
    for index, name in ipairs(data.label_names) do
      local column = data.y:select_columns { index }
      entries[index] = { name = name, least = column:min(), mean = column:mean(), greatest = column:max() }
    end
    return entries
  end,
}
