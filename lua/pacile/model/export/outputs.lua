-- The runtime modules that turn scores into an answer: the loss's decoder, the names, and the decision rule.
local answers = require "pacile.data.answers"
local check = require "pacile.support.check"
local core = require "pacile.core"
local given = require "pacile.model.given"
local layout = require "pacile.data.layout"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local runtime_module = require "pacile.support.runtime_module"
local scorers = require "pacile.model.scorers"
local scoring = require "pacile.model.export.scoring"

local outputs = {}

---A decoder in runtime/loss that takes the loss's settings as they are.
local function by_settings(loss)
  return runtime_module.new("pacile.runtime.loss." .. loss.name, loss.settings)
end

---@type table<string, fun(loss: pacile.LossDefinition): pacile.RuntimeModule>
local DECODERS = {
  absolute = by_settings,
  f1 = by_settings,
  hierarchy = by_settings,
  multiclass = by_settings,
  ndcg = by_settings,
  ordinal = by_settings,
  permutation = by_settings,
  top_k = by_settings,
  zero_one = by_settings,
  hamming = function(loss)
    local costs = loss.labelwise --[[@as pacile.Labelwise]]
    return runtime_module.new("pacile.runtime.loss.hamming",
      { positive = costs.false_positive, negative = costs.false_negative })
  end,
}

---@param loss pacile.LossDefinition
---@return pacile.RuntimeModule
local function nearest_candidate(loss)
  local candidates, listed = loss.output_kernel.candidates, {}
  local features = loss.embed(candidates)
  local halved_squares = core.matrix.multiply_cells(features:row_norms() * -0.5, features:row_norms()):transpose()
  for row = 1, candidates:shape() do
    listed[row] = loss.plain(candidates, row)
  end
  return runtime_module.new("pacile.runtime.loss.output_kernel",
    { nearness = scoring.product(features, halved_squares), candidates = listed })
end

---A function of one row's scores, which gives what the loss's `plain` would.
---@param state pacile.ModelState
---@return pacile.RuntimeModule
function outputs.decoder(state)
  local loss = protocol.of(state.loss)
  if state.head.kind == "given" then
    return given.export(state, "decode")
  elseif not (state.loss_record.settings or loss.export_use) then
    scoring.refuse_function("loss", loss.name)
  end
  local export = loss.output_kernel and nearest_candidate or loss.export or DECODERS[loss.name]
    or check.fail("model:export: the %s has no exported form", loss.title)
  return export(loss)
end

---A function of that output, which gives it in the user's words.
---@param state pacile.ModelState
---@return pacile.RuntimeModule
function outputs.words(state)
  local kind = answers.of_loss(protocol.of(state.loss))
  if kind.export then
    return kind.export(state.schema)
  end
  local names = kind.name == "class" and (state.schema.classes or {}) or layout.label_names(state.schema)
  return runtime_module.new("pacile.runtime.data.answer_names", { kind = kind.name, names = names })
end

---A function of one row's scores, which gives the answer.
---@param state pacile.ModelState
---@return pacile.RuntimeModule
function outputs.rule(state)
  local kind = rules.of(state)
  if kind.export then
    return kind.export(state, outputs)
  elseif kind ~= rules.kinds.decoder then
    check.fail("model:export: the decision rule %s has no exported form", check.show(state.rule.kind))
  end
  return runtime_module.new("pacile.runtime.rules.decoder",
    { decode = outputs.decoder(state), in_words = outputs.words(state) })
end

---A function of one row's scores, which gives each class's, label's or tag's probability, if the model has those.
---@param state pacile.ModelState
---@return pacile.RuntimeModule?
function outputs.probabilities(state)
  local loss, schema, data = protocol.of(state.loss), state.schema, nil
  if state.head.kind == "chain" then
    data = { names = state.head --[[@as pacile.Chain]].tags }
  elseif not scorers.of(state.head).probabilities and probabilities.exist_for(loss) and DECODERS[loss.name] then
    local names = loss.output == "class" and (schema.classes or {}) or layout.label_names(schema)
    data = { names = names, chances = probabilities.export(state) }
  end
  return data and runtime_module.new("pacile.runtime.data.named_probabilities", data)
end

return outputs
