-- The share of wrong labels, or a weighted mean of their costs.
local check = require "pacile.support.check"
local core = require "pacile.core"
local native = require "pacile.loss.native"

local hamming = { name = "hamming", from_data = native.width_as("labels") }

local cost = check.number_where("a number from 1e-100 to 1e100", function(value)
  return value >= 1e-100 and value <= 1e100
end)

hamming.validators = {
  labels = native.size,
  weights = check.list_of(check.non_negative),
  false_positive = check.either(cost, check.list_of(cost)),
  false_negative = check.either(cost, check.list_of(cost)),
}

hamming.flags = {
  weights = "hamming: each label's weight",
  false_positive = "hamming: the cost of a false positive, or one cost for each label",
  false_negative = "hamming: the cost of a false negative, or one cost for each label",
}
-- With one label, it is still a list.
hamming.shapes = { weights = "number list" }

---Gives a definition the coordinates of the Hamming φ, which has only ℓ free directions.
---@param definition table
---@param labels integer
---@return table definition
function hamming.regress_on_labels(definition, labels)
  return native.regress_on_answers(definition, function()
    local cell, rows, offset = 1 / math.sqrt(labels), {}, { 1 }
    for label = 1, labels do
      rows[label] = { [2 * label] = cell, [2 * label + 1] = -cell }
      offset[2 * label], offset[2 * label + 1] = -cell, 0
    end
    return rows, offset
  end)
end

---@param settings table
---@param name string
---@return number[]
local function for_each_label(settings, name)
  local given, list = settings[name] or 1, {}
  if type(given) == "table" and #given ~= settings.labels then
    check.fail("pacile.loss.hamming: %s has %d entries for %d labels", name, #given, settings.labels)
  end
  for label = 1, settings.labels do
    list[label] = (type(given) == "table" and given[label] or given) + 0.0
  end
  return list
end

---Divides by the largest weight, in place, so that equal weights are exactly 1 and no sum overflows.
---@param weights number[]
---@return number total
local function rescale(weights)
  local largest, total = 0, 0
  for _, weight in ipairs(weights) do
    largest = math.max(largest, weight)
  end
  if largest == 0 then
    check.fail("pacile.loss.hamming: at least one of the weights must be above 0")
  end
  for label, weight in ipairs(weights) do
    weights[label] = weight / largest
    total = total + weights[label]
  end
  return total
end

function hamming.define(settings)
  local labels = settings.labels
  local weights = for_each_label(settings, "weights")
  local positive, negative = for_each_label(settings, "false_positive"), for_each_label(settings, "false_negative")
  local total = rescale(weights)
  local shares, worst, pair_squares, is_plain, missed = {}, 0, 0, true, 0
  for label, weight in ipairs(weights) do
    local larger, smaller = math.max(positive[label], negative[label]), math.min(positive[label], negative[label])
    shares[label] = weight / total
    worst, missed = worst + weight * larger, missed + shares[label] * negative[label] / labels
    -- ψ's pair is longest for the prediction that risks the cheaper mistake.
    pair_squares = pair_squares + shares[label] ^ 2 * (larger ^ 2 + (larger - smaller) ^ 2)
    is_plain = is_plain and weight == 1 and larger == 1 and smaller == 1
  end
  local kind, parameters, highest = "hamming", nil, is_plain and 1 or worst / total
  if not is_plain then
    kind, parameters = "weighted_hamming", core.matrix.new({ weights, positive, negative }):transpose()
  end
  return hamming.regress_on_labels(native.define(kind, labels, parameters, {
    title = is_plain and "Hamming loss" or "weighted Hamming loss",
    output = "labels",
    dimension = 2 * labels + 1,
    c_delta = math.sqrt(is_plain and 2 or (worst / total) ^ 2 + labels * pair_squares),
    range = { 0, highest },
    -- A tag that the model lacks costs as much as missing an average label.
    with_unseen = function(_, _, _, count, value)
      return math.min(highest, value + count * missed)
    end,
    binary = is_plain and labels == 1,
    labelwise = { weights = shares, false_positive = positive, false_negative = negative },
    counts_errors = is_plain,
  }), labels)
end

return hamming
