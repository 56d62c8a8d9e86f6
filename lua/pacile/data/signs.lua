-- Labels written as -1 and 1. They stay so in a data set, since a user's own loss may want them that way.
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"

local signs = {}

---The same answers, with 0 for -1 in each column that has only -1 and 1.
---@param y pacile.Answers
---@return pacile.Answers
function signs.as_labels(y)
  if not core.matrix.is_matrix(y) or not core.metrics.find_non_label(y) then
    return y
  end
  local labels = y
  for column = 1, select(2, y:shape()) do
    local cells, is_signed = y:column(column), true
    for _, cell in ipairs(cells) do
      is_signed = is_signed and (cell == 1 or cell == -1)
    end
    labels = is_signed and labels == y and y:to_dense() or labels
    for row = 1, is_signed and #cells or 0 do
      labels:set(row, column, (cells[row] + 1) / 2)
    end
  end
  return labels
end

---A checked data set with such answers, if the loss is one on label sets. Only a loss on parts keeps rows of items.
---@param data pacile.Data
---@param loss { output?: string, parts?: table }
---@return pacile.Data
function signs.for_loss(data, loss)
  data = loss.parts and data or dataset.flattened(data)
  local parts = dataset.parts(data)
  parts.y = loss.output == "labels" and signs.as_labels(parts.y) or parts.y
  return parts.y == data.y and data or dataset.wrap(parts)
end

return signs
