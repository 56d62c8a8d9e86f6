-- The `export` of the rules that goals make.
local check = require "pacile.support.check"
local core = require "pacile.core"
local given = require "pacile.model.given"
local protocol = require "pacile.loss.protocol"
local runtime_module = require "pacile.support.runtime_module"
local subgroups = require "pacile.data.subgroups"

---@param state pacile.ModelState
---@param loss pacile.LossDefinition
---@return pacile.RuntimeModule
local function chances(state, loss)
  local exclusive = loss.output == "class"
  local data = { loss = loss.name, exclusive = exclusive, count = exclusive and loss.dimension or state.schema.outputs,
    calibration = state.calibration or { 0, 1, 0 } }
  if loss.name == "zero_one" then
    -- Each coordinate stands for the set that it decodes to. Listed sets have one more, for all the others.
    local sets = loss.settings.outputs
    data.sets = type(sets) == "table" and core.matrix.from(sets) or loss.decode(core.matrix.identity(loss.dimension))
    data.set_count = data.sets:shape()
  end
  return runtime_module.new("pacile.runtime.probabilities", data)
end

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
---@return pacile.RuntimeModule
return function(state, outputs)
  local rule, loss = state.rule --[[@as pacile.DecisionRule]], protocol.of(state.loss)
  local data = check.merge(rule, { decode = outputs.decoder(state), in_words = outputs.words(state) })
  data.first_subgroup = rule.thresholds and select(2, subgroups.names(state.schema))
  if FROM_CHANCES[rule.confidence or rule.kind] then
    data.chances = state.head.kind == "given" and given.export(state, "confidences") or chances(state, loss)
  elseif rule.confidence == "given" then
    data.confidence, data.confidence_of = "loss", given.export(state, "confidence")
  elseif rule.confidence == "embedding" and loss.output == "class" then
    data.embedded = embedded_classes(loss)
  elseif rule.confidence == "loss" and loss.export_confidence then
    data.confidence_of = loss.export_confidence(loss)
  elseif not rule.spread then
    check.fail("model:export: abstaining under the %s has no exported form", loss.title)
  end
  return runtime_module.new("pacile.runtime.rules.goals", data)
end
