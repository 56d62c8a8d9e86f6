-- The `export` of the rules that goals make.
local check = require "pacile.support.check"
local core = require "pacile.core"
local given = require "pacile.model.given"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"
local runtime_module = require "pacile.support.runtime_module"
local subgroups = require "pacile.data.subgroups"

---@param loss pacile.LossDefinition
---@return pacile.Matrix
local function embedded_classes(loss)
  local classes = {}
  for class = 1, loss.dimension do
    classes[class] = class
  end
  return loss.embed_output(core.matrix.column(classes))
end

local FROM_CHANCES = { threshold = true, set = true, class = true, labels = true, overlap = true }

---@param state pacile.ModelState
---@param outputs table makes the runtime modules of the decoder and of the words
---@param decide? pacile.RuntimeModule a rule's own function of the scores and the threshold
---@return pacile.RuntimeModule
return function(state, outputs, decide)
  local rule, loss = state.rule --[[@as pacile.DecisionRule]], protocol.of(state.loss)
  local data = check.merge(rule, { decode = outputs.decoder(state), in_words = outputs.words(state) })
  data.first_subgroup = rule.thresholds and select(2, subgroups.names(state.schema))
  if FROM_CHANCES[rule.confidence or rule.kind] then
    data.chances = state.head.kind == "given" and given.export(state, "confidences") or probabilities.export(state)
  elseif decide then
    data.decide = decide
  elseif rule.confidence == "given" then
    data.confidence, data.confidence_of = "loss", given.export(state, "confidence")
  elseif rule.confidence == "embedding" and loss.output == "class" then
    data.embedded = embedded_classes(loss)
  elseif loss.export_confidence then
    data.confidence_of = loss.export_confidence(loss)
  elseif not rule.spread then
    check.fail("model:export: abstaining under the %s has no exported form", loss.title)
  end
  return runtime_module.new("pacile.runtime.rules.goals", data)
end
