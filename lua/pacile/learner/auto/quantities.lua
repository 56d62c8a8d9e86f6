-- What the default does for quantities. Its members minimise squared error, which a long tail or one outlier rules.
local quantities = {}

local SAMPLED_ROWS, FEWEST_ROWS, TAIL = 2000, 20, 0.02
-- An answer is an outlier if it lies this many spreads beyond the tails.
local OUTLYING = 10
-- A column is skewed if its upper tail is this many times as far from the median as its lower one.
local SKEWED = 2

---@param targets pacile.Matrix in random order
---@param column integer
---@return number low, number median, number high
local function tails(targets, column)
  local values = {}
  for row = 1, math.min(targets:shape(), SAMPLED_ROWS) do
    values[row] = targets:get(row, column)
  end
  table.sort(values)
  local tail = math.ceil(TAIL * #values)
  return values[1 + tail], values[(#values + 1) // 2], values[#values - tail]
end

---The targets with outliers moved to the tails. The loss is capped, so nothing is gained by aiming at them.
---@param targets pacile.Matrix
---@param typical? pacile.Matrix whose tails those are, if the targets are only a batch
---@return pacile.Matrix
function quantities.winsorized(targets, typical)
  local winsorized, rows, outputs = targets, targets:shape()
  for column = 1, (typical or targets):shape() >= FEWEST_ROWS and outputs or 0 do
    local low, _, high = tails(typical or targets, column)
    local reach = OUTLYING * (high - low)
    for row = 1, reach > 0 and rows or 0 do
      local value = targets:get(row, column)
      if value > high + reach or value < low - reach then
        winsorized = winsorized == targets and targets:to_dense() or winsorized
        winsorized:set(row, column, value > high and high or low)
      end
    end
  end
  return winsorized
end

---Whether all are positive, and some column has a long upper tail, as prices and durations do.
---@param targets pacile.Matrix
---@return boolean
function quantities.suit_logarithms(targets)
  for column = 1, targets:min() > 0 and select(2, targets:shape()) or 0 do
    local low, median, high = tails(targets, column)
    if high - median > SKEWED * (median - low) then
      return true
    end
  end
  return false
end

return quantities
