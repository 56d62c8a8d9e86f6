-- A set of labels for each row: y has a column of zeros and ones for each label.
local core = require "pacile.core"
local layout = require "pacile.data.layout"
local signs = require "pacile.data.signs"

---@type pacile.AnswerKind
return {
  name = "labels",
  plural = "labels",
  default_loss = "hamming",
  holds = function(_, y)
    return core.matrix.is_matrix(y)
  end,
  names = layout.label_names,
  in_words = function(schema, cells)
    local names = {}
    for label, cell in ipairs(cells) do
      names[#names + 1] = cell ~= 0 and (schema.labels and schema.labels[label] or "y" .. label) or nil
    end
    return names
  end,
  words = layout.label_names,
  cells = function(_, cells)
    return cells
  end,
  summarize = function(data)
    local counts, entries = select(3, core.features.summarize(signs.as_labels(data.y))):row(1), {}
    for label, name in ipairs(data.label_names) do
      entries[label] = { name = name, count = math.floor(counts[label]), share = counts[label] / data:size() }
    end
    return entries
  end,
}
