-- Says the positive class, or each label, when its probability reaches a threshold. The outputs are the loss's own.
local check = require "pacile.support.check"
local core = require "pacile.core"
local decoder = require "pacile.model.rules.decoder"
local export = require "pacile.model.rules.export"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"

---@param chances number[]
---@param positive integer
---@return integer
local function likeliest_other(chances, positive)
  local best = positive == 1 and 2 or 1
  for class = best + 1, #chances do
    best = class ~= positive and chances[class] > chances[best] and class or best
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
    local rule, chances = state.rule, probabilities.or_scores(state, scores)
    if not rule.positive then
      return core.matrix.at_least(chances, thresholds or rule.threshold)
    end
    local reaches = core.matrix.at_least(probabilities.of_class(chances, rule.positive), thresholds or rule.threshold)
    if select(2, chances:shape()) <= 2 then
      return core.matrix.look_up(reaches, { { rule.positive } }, 3 - rule.positive)
    end
    local outputs = reaches:column(1)
    for row, says in ipairs(outputs) do
      outputs[row] = says == 1 and rule.positive or likeliest_other(chances:row(row), rule.positive)
    end
    return core.matrix.column(outputs)
  end,
})
