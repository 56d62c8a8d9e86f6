-- One class for each row: y is a column of class numbers, counted from 1.
local layout = require "pacile.data.layout"

local function in_words(schema, class)
  return schema.classes and schema.classes[class] or class
end

---@type pacile.AnswerKind
return {
  name = "class",
  plural = "classes",
  default_loss = "multiclass",
  holds = function(schema)
    return schema.classes ~= nil
  end,
  names = function(schema)
    return layout.class_names(schema) or {}
  end,
  in_words = in_words,
  words = function(schema)
    return schema.classes
  end,
  cells = function(schema, class)
    return { in_words(schema, class) }
  end,
  summarize = function(data)
    local entries = {}
    for class, name in ipairs(data.class_names) do
      entries[class] = { name = name, count = 0, share = 0 }
    end
    local rows = data:size()
    for _, class in ipairs(data.y:column(1)) do
      entries[class].count = entries[class].count + 1
      entries[class].share = entries[class].count / rows
    end
    return entries
  end,
}
