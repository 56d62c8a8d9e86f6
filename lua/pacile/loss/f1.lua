-- 1 − F1 for each example.
local native = require "pacile.loss.native"
local protocol = require "pacile.loss.protocol"

local f1 = { name = "f1", rules = { labels = native.size }, from_data = native.width_as("labels") }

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

local function with_unlisted(z, y, row, count)
  local output, answer = z:select_rows { row }, y:select_rows { row }
  return 1 - 2 * output:dot(answer) / (output:sum() + answer:sum() + count)
end

local ONE_LABEL = "with one label, a row's F1 loss is 1 if the label is wrong and 0 if not, so this bounds the error "
  .. "rate, and says nothing of the F1 of precision and recall over all rows"

function f1.define(settings)
  local labels = settings.labels
  local dimension = protocol.check_dimension(labels ^ 2 + 2, ("f1 on %d labels"):format(labels))
  return native.define("f1", labels, nil, {
    title = "F1 loss",
    output = "labels",
    dimension = dimension,
    c_delta = longest_output(labels),
    binary = labels == 1,
    with_unlisted = with_unlisted,
    meaning = "one minus the F1 of each row's own labels, and 0 if it rightly gets none; not the F1 over all rows",
    warning = labels == 1 and ONE_LABEL or nil,
  })
end

return f1
