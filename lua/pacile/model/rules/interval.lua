-- An interval around each predicted quantity, whose half-width is −threshold typical errors.
-- Its outputs have two columns for each quantity: the low end and the high end.
local check = require "pacile.support.check"
local core = require "pacile.core"
local decoder = require "pacile.model.rules.decoder"
local export = require "pacile.model.rules.export"
local protocol = require "pacile.loss.protocol"
local spread = require "pacile.model.rules.spread"

-- Widens each interval by more than rounding can move its ends.
local SLACK = 1e-12

local THRESHOLD = check.number_where("a number of at most 0", function(value)
  return value <= 0
end)

local interval = {
  gives_sets_or_abstains = true,
  export = export,
  saved = {
    goal = check.required(check.one_of("coverage")),
    asked = check.required(check.probability),
    threshold = check.required(THRESHOLD),
    thresholds = check.list_of(THRESHOLD),
    spread = check.required(spread.saved),
  },
}

---For each row, the highest threshold at which its intervals hold all its answers.
---@param lines pacile.Spread[]
---@param predicted pacile.Matrix
---@param y pacile.Matrix
---@return number[]
function interval.confidences(lines, predicted, y)
  local confidences = {}
  for column, line in ipairs(lines) do
    local answers = y:column(column)
    for row, middle in ipairs(predicted:column(column)) do
      confidences[row] = math.min(confidences[row] or 0, -math.abs(answers[row] - middle) / spread.at(line, middle))
    end
  end
  return confidences
end

function interval.validate(rule, state)
  spread.check(rule.spread, protocol.of(state.loss))
end

function interval.decide(state, scores, thresholds)
  local rule, predicted, outputs = state.rule, decoder.decide(state, scores), {}
  for row = 1, predicted:shape() do
    local ends, threshold = {}, thresholds and thresholds:get(row, 1) or rule.threshold
    for column, middle in ipairs(predicted:row(row)) do
      local size = spread.at(rule.spread[column], middle)
      local half_width = -threshold * size + SLACK * (math.abs(middle) + size)
      ends[2 * column - 1], ends[2 * column] = middle - half_width, middle + half_width
    end
    outputs[row] = ends
  end
  return core.matrix.new(outputs)
end

function interval.plain(_, outputs, row)
  return outputs:row(row)
end

function interval.in_words(state, ends)
  local intervals = {}
  for column = 1, #ends // 2 do
    local low, high = ends[2 * column - 1], ends[2 * column]
    intervals[column] = { low, high, low = low, high = high }
  end
  return #intervals == 1 and intervals[1] or decoder.in_words(state, intervals)
end

function interval.cells(_, ends)
  return ends
end

function interval.columns(state)
  local names = {}
  for column, name in ipairs(decoder.columns(state)) do
    names[2 * column - 1], names[2 * column] = name .. "_low", name .. "_high"
  end
  return names
end

return interval --[[@as pacile.RuleKind|table]]
