-- 1 − F1 for each example.
local core = require "pacile.core"
local native = require "pacile.loss.native"
local protocol = require "pacile.loss.protocol"

local f1 = { name = "f1", validators = { labels = native.size }, from_data = native.width_as("labels") }

---A set of k labels has ‖ψ‖² = 1 + 4k Σ_s 1/(s + k)², for s from 1 to ℓ. The empty set has 2.
---@param labels integer
---@return number
local function longest_output(labels)
  local window, largest = 0, 1
  for s = 1, labels do
    window = window + 1 / (labels + s) ^ 2
  end
  for k = labels, 1, -1 do
    largest = math.max(largest, 4 * k * window)
    window = window + 1 / k ^ 2 - 1 / (k + labels) ^ 2
  end
  return math.sqrt(1 + largest)
end

local function with_unseen(z, y, row, count)
  local output, answer = z:select_rows { row }, y:select_rows { row }
  return 1 - 2 * output:dot(answer) / (output:sum() + answer:sum() + count)
end

local ONE_LABEL = "with one label, a row's F1 loss is 1 if the label is wrong and 0 if not, so this bounds the error "
  .. "rate, and says nothing of the F1 of precision and recall over all rows"

-- Above this many labels, scores leave out the set sizes that no training row had, and so are all zero.
local FEW_LABELS = 64

---Lets `decode` and `label_scores` take scores that end after any block.
---@param definition table
---@param labels integer
local function accept_narrow_scores(definition, labels)
  local by_width = { [definition.dimension] = { decode = definition.decode, label_scores = definition.label_scores } }
  function definition.narrow_width(last)
    return 2 + math.max(1, (last - 3) // labels + 1) * labels
  end
  for _, name in ipairs { "decode", "label_scores" } do
    definition[name] = function(scores)
      local width = math.min(definition.dimension, definition.narrow_width(select(2, scores:shape())))
      by_width[width] = by_width[width] or core.loss.functions("f1", labels, { { (width - 2) // labels } })
      return by_width[width][name](scores)
    end
  end
end

---The labels and [y is empty] as targets. The basis shares each label among the set sizes as the rows that have it do,
---with one more row that is like all of them. That is exact if, given the label, the size does not depend on x.
---@param y pacile.Matrix
---@return pacile.Matrix targets
---@return pacile.Matrix basis
---@return pacile.Matrix offset
local function compact_coordinates(y)
  local rows, labels = y:shape()
  local marks, largest = {}, 1
  for row, size in ipairs(y:row_sums():column(1)) do
    marks[row], largest = { [size + 1] = 1 }, math.max(largest, math.floor(size))
  end
  local sizes = core.matrix.sparse(marks, largest + 1)
  local counts = core.matrix.product(sizes, y, "a")
  local overall, totals, basis = counts:row_sums() / math.max(1, y:sum()), counts:column_sums(), {}
  for label = 1, labels do
    basis[label] = {}
    for size = 1, largest do
      local count = counts:get(size + 1, label) + overall:get(size + 1, 1)
      basis[label][2 + (size - 1) * labels + label] = count > 0 and count / (totals:get(1, label) + 1) or nil
    end
  end
  basis[labels + 1] = { [2] = 1 }
  local width = 2 + largest * labels
  local is_empty = core.matrix.zeros(rows, 1) + sizes:select_columns { 1 }
  return core.matrix.join { y, is_empty }, core.matrix.sparse(basis, width), core.matrix.zeros(1, width):set(1, 1, 1)
end

function f1.define(settings)
  local labels = settings.labels
  local dimension = protocol.check_dimension(labels ^ 2 + 2, ("f1 on %d labels"):format(labels))
  local definition = native.define("f1", labels, nil, {
    title = "F1 loss",
    output = "labels",
    dimension = dimension,
    c_delta = longest_output(labels),
    binary = labels == 1,
    with_unseen = with_unseen,
    meaning = "one minus the F1 of each row's own labels, and 0 if it rightly gets none; not the F1 over all rows",
    warning = labels == 1 and ONE_LABEL or nil,
  })
  if labels > FEW_LABELS then
    accept_narrow_scores(definition, labels)
    function definition.compact_coordinates(y)
      definition.check(y)
      return compact_coordinates(y)
    end
  end
  return definition
end

return f1
