-- A ranking of the items for each row. Only a loss says that answers are ranked: a data set does not.
local labels = require "pacile.data.answers.labels"
local layout = require "pacile.data.layout"

---@type pacile.AnswerKind
return {
  name = "ranking",
  plural = "items",
  default_loss = "permutation",
  holds = function()
    return false
  end,
  names = layout.label_names,
  -- An output gives each item its position.
  in_words = function(schema, positions)
    local ranked = {}
    for item, name in ipairs(layout.label_names(schema)) do
      ranked[positions[item]] = name
    end
    return ranked
  end,
  cells = labels.cells,
  summarize = labels.summarize,
}
