-- How large a quantity's error tends to be at each size of prediction: piecewise linear, and constant beyond its ends.
local check = require "pacile.support.check"

local spread = {}

---@class pacile.Spread
---@field at number[] predictions, rising
---@field size number[] the typical error at each

local MOST_KNOTS, ROWS_PER_KNOT = 12, 40
-- No part of the line is below this share of the mean error.
local FLOOR = 0.01

---@type fun(line: pacile.Spread, predicted: number): number
spread.at = require "pacile.runtime.rules.spread"

---@param predicted number[]
---@param answers number[]
---@param power number 1 follows the errors, and 0 is constant
---@return pacile.Spread
local function fit_one(predicted, answers, power)
  local order, total = {}, 0
  for row = 1, #predicted do
    order[row], total = row, total + math.abs(predicted[row] - answers[row])
  end
  table.sort(order, function(a, b)
    return predicted[a] < predicted[b] or predicted[a] == predicted[b] and a < b
  end)
  local mean, line = total > 1e-200 and total / #order or 1, { at = {}, size = {} }
  local knots = power == 0 and 1 or math.max(1, math.min(MOST_KNOTS, #order // ROWS_PER_KNOT))
  for knot = 1, knots do
    local first, last, sum = (knot - 1) * #order // knots + 1, knot * #order // knots, 0
    for place = first, last do
      sum = sum + math.abs(predicted[order[place]] - answers[order[place]])
    end
    local middle = predicted[order[(first + last) // 2]]
    if middle ~= line.at[#line.at] then
      table.insert(line.at, middle)
      table.insert(line.size, mean * math.max(FLOOR, sum / (last - first + 1) / mean) ^ power)
    end
  end
  return line
end

---A line for each quantity.
---@param predicted pacile.Matrix for rows that were not learnt from
---@param y pacile.Matrix
---@param power number
---@return pacile.Spread[]
function spread.fit(predicted, y, power)
  local lines = {}
  for column = 1, select(2, y:shape()) do
    lines[column] = fit_one(predicted:column(column), y:column(column), power)
  end
  return lines
end

---Raises unless there is a whole line for each of the loss's quantities.
---@param lines? pacile.Spread[]
---@param loss pacile.LossDefinition
function spread.check(lines, loss)
  local fits = loss.output == "quantity" and lines and #lines == loss.dimension
  for _, line in ipairs(lines or {}) do
    fits = fits and #line.at > 0 and #line.at == #line.size
  end
  if not fits then
    check.fail("the model's sizes of errors do not fit its %s", loss.title)
  end
end

spread.saved = check.list_of(check.record {
  at = check.required(check.list_of(check.number)),
  size = check.required(check.list_of(check.positive)),
})

return spread
