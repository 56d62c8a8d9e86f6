-- The decoder's output where the model's confidence reaches a threshold, and none elsewhere.
-- An abstention is a row of missing cells in a matrix of outputs, false in a list of them, and nil on its own.
local check = require "pacile.support.check"
local core = require "pacile.core"
local decoder = require "pacile.model.rules.decoder"
local export = require "pacile.model.rules.export"
local given = require "pacile.model.given"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"
local spread = require "pacile.model.rules.spread"

---What a loss may give for this rule.
---@class pacile.LossDefinition
---@field confidence? fun(scores: any, guesses: any): pacile.Matrix a column
---@field export_confidence? fun(loss: pacile.LossDefinition): pacile.RuntimeModule the same for one row

---A way to tell how safe each row's guess is. Higher is safer.
---@class pacile.Confidence
---@field name string
---@field suits fun(loss: pacile.LossDefinition, state?: pacile.ModelState): any
---@field of fun(state: pacile.ModelState, scores: any, guesses: any): number[]

---@param chances pacile.Matrix
---@param guesses pacile.Matrix
---@return number[]
local function minus_wrong_labels(chances, guesses)
  return core.matrix.multiply_cells(chances - guesses, guesses * 2 - 1):row_sums():column(1)
end

---The first that suits a loss is used.
---@type pacile.Confidence[]
local CONFIDENCES = {
  {
    -- Without scores, only a quantity says anything of its own error.
    name = "given",
    suits = function(loss, state)
      return state and state.head.kind == "given" and (loss.output ~= "quantity" or given.has_scores(state))
        or not state and loss.name == "given"
    end,
    of = given.confidence,
  },
  {
    name = "loss",
    suits = function(loss) return loss.confidence end,
    of = function(state, scores, guesses)
      return protocol.of(state.loss).confidence(scores, guesses):column(1)
    end,
  },
  {
    -- The probability of the guess.
    name = "class",
    suits = function(loss) return loss.output == "class" and not loss.levels and probabilities.exist_for(loss) end,
    of = function(state, scores, guesses)
      local chances, values = probabilities.of(state, scores), {}
      for row, guess in ipairs(guesses:column(1)) do
        values[row] = chances:get(row, guess)
      end
      return values
    end,
  },
  {
    -- Minus the expected number of wrong labels.
    name = "labels",
    suits = function(loss) return loss.label_scores and (loss.labelwise or loss.binary) end,
    of = function(state, scores, guesses)
      return minus_wrong_labels(probabilities.of(state, scores), guesses)
    end,
  },
  {
    -- The same over the sizes of the guess and of the answer, as in F1.
    name = "overlap",
    suits = function(loss) return loss.label_scores end,
    of = function(state, scores, guesses)
      local chances = probabilities.of(state, scores)
      local values = minus_wrong_labels(chances, guesses)
      for row, sizes in ipairs((chances + guesses):row_sums():column(1)) do
        values[row] = values[row] / math.max(1, sizes)
      end
      return values
    end,
  },
  {
    -- Minus the typical errors at such predictions.
    name = "spread",
    suits = function(loss) return loss.output == "quantity" end,
    of = function(state, _, guesses)
      local values = {}
      for column, line in ipairs(state.rule.spread) do
        for row, guess in ipairs(guesses:column(column)) do
          values[row] = (values[row] or 0) - spread.at(line, guess)
        end
      end
      return values
    end,
  },
  {
    -- Minus the distance from the regression to the guess, embedded as an answer.
    name = "distance",
    suits = function(loss) return loss.lacks_embed_output end,
    of = function(state, scores, guesses)
      return (-(scores - protocol.of(state.loss).embed(guesses)):row_norms()):column(1)
    end,
  },
  {
    -- Minus ⟨ψ(z), g(x)⟩, the expected loss that the decoder has just minimised.
    name = "embedding",
    suits = function(loss) return loss.embed_output and not (loss.output_kernel or loss.listed) end,
    of = function(state, scores, guesses)
      local embedded = protocol.of(state.loss).embed_output(guesses):to_dense()
      return (-core.matrix.multiply_cells(embedded, scores):row_sums()):column(1)
    end,
  },
}

local by_name = {}
for _, confidence in ipairs(CONFIDENCES) do
  by_name[confidence.name] = confidence
end

local abstain = {
  gives_sets_or_abstains = true,
  export = export,
  saved = {
    goal = check.required(check.one_of("error")),
    asked = check.required(check.number),
    threshold = check.required(check.number),
    thresholds = check.list_of(check.number),
    confidence = check.required(check.one_of(table.unpack(check.sorted_keys(by_name)))),
    spread = spread.saved,
    cut = check.number,
  },
  columns = decoder.columns,
}

---@param loss pacile.LossDefinition
---@param state? pacile.ModelState
---@return string? name
function abstain.confidence_for(loss, state)
  for _, confidence in ipairs(CONFIDENCES) do
    if confidence.suits(loss, state) then
      return confidence.name
    end
  end
end

---@param state pacile.ModelState
---@param scores any
---@return any guesses
---@return number[] confidences
function abstain.guess(state, scores)
  local guesses = decoder.decide(state, scores)
  return guesses, by_name[state.rule.confidence].of(state, scores, guesses)
end

function abstain.validate(rule, state)
  local loss = protocol.of(state.loss)
  if not by_name[rule.confidence].suits(loss, state) then
    check.fail("the model's rule for abstaining does not fit its %s", loss.title)
  elseif rule.confidence == "spread" then
    spread.check(rule.spread, loss)
  end
end

function abstain.decide(state, scores, thresholds)
  local guesses, confidences = abstain.guess(state, scores)
  local is_list = type(guesses) == "table"
  local outputs = is_list and table.move(guesses, 1, #confidences, 1, {}) or guesses:to_table()
  for row, confidence in ipairs(confidences) do
    local abstains = confidence < (thresholds and thresholds:get(row, 1) or state.rule.threshold)
    if abstains and is_list then
      outputs[row] = false
    elseif abstains then
      for column = 1, #outputs[row] do
        outputs[row][column] = core.matrix.missing
      end
    end
  end
  return is_list and outputs or core.matrix.new(outputs)
end

function abstain.plain(state, outputs, row)
  local first = type(outputs) ~= "table" and outputs:get(row, 1) or outputs[row]
  if first == false or first ~= first then
    return nil
  end
  return decoder.plain(state, outputs, row)
end

function abstain.in_words(state, output)
  return output and decoder.in_words(state, output)
end

function abstain.cells(state, output)
  return output and decoder.cells(state, output) or {}
end

return abstain --[[@as pacile.RuleKind|table]]
