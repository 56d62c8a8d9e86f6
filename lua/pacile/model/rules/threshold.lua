-- Says the positive class, or each label, when its probability reaches a threshold. The outputs are the loss's own.
local check = require "pacile.support.check"
local core = require "pacile.core"
local decoder = require "pacile.model.rules.decoder"
local export = require "pacile.model.rules.export"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"

---@param chances number[]
---@param rule pacile.DecisionRule
---@param threshold number
---@return integer the positive class, or else the likeliest other one
local function class_of(chances, rule, threshold)
  if chances[rule.positive] >= threshold then
    return rule.positive
  end
  local best = rule.positive == 1 and 2 or 1
  for class = best + 1, #chances do
    best = class ~= rule.positive and chances[class] > chances[best] and class or best
  end
  return best
end

local GOAL = check.required(check.one_of("recall", "precision", "false_positive_rate"))

---@type pacile.RuleKind
return check.merge(decoder, {
  export = export,
  saved = {
    goal = GOAL,
    asked = check.required(check.probability),
    others = check.list_of(check.record { name = GOAL, asked = check.required(check.probability) }),
    threshold = check.required(check.number),
    thresholds = check.list_of(check.number),
    positive = check.count,
  },
  validate = function(rule, state)
    local loss = protocol.of(state.loss)
    local classes = loss.output == "class" and loss.dimension
    if not probabilities.exist_for(loss) or (classes or 0) < (rule.positive or 0)
      or classes and (classes < 2 or not rule.positive) then
      check.fail("the model's threshold does not fit its %s", loss.title)
    end
  end,
  decide = function(state, scores, thresholds)
    local rule, chances, outputs = state.rule, probabilities.or_scores(state, scores), {}
    if rule.positive and select(2, chances:shape()) == 2 then
      outputs = chances:column(rule.positive)
      for row, chance in ipairs(outputs) do
        local threshold = thresholds and thresholds[row] or rule.threshold
        outputs[row] = chance >= threshold and rule.positive or 3 - rule.positive
      end
      return core.matrix.column(outputs)
    end
    for row = 1, chances:shape() do
      local cells, threshold = chances:row(row), thresholds and thresholds[row] or rule.threshold
      for label = 1, rule.positive and 0 or #cells do
        cells[label] = cells[label] >= threshold and 1 or 0
      end
      outputs[row] = rule.positive and class_of(cells, rule, threshold) or cells
    end
    return rule.positive and core.matrix.column(outputs) or core.matrix.new(outputs)
  end,
})
