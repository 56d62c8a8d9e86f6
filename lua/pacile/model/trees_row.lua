-- A faster `predict_one` for a model that is trees and nothing else.
local check = require "pacile.support.check"
local core = require "pacile.core"
local head = require "pacile.model.head"
local named_rows = require "pacile.model.named_rows"
local protocol = require "pacile.loss.protocol"

local MOST_OUTPUTS = 200

---@param given pacile.Head
---@return boolean
local function passes_on(given)
  local outputs = not given.kind and not given.intercept and given.weights:shape()
  return outputs and outputs <= MOST_OUTPUTS and check.has_shape(given.weights, outputs, outputs)
    and (given.weights - core.matrix.identity(outputs)):count_nonzero() == 0 or false
end

---@type pacile.Shortcut
return function(state, model, general)
  local step, loss, own = state.steps[1], protocol.of(state.loss), state.head
  if #state.steps ~= 1 or step.kind ~= "trees" or not step.reads_raw or not passes_on(own) then
    return nil
  end
  local ensemble, predict_row, decode, plain = step.ensemble, step.ensemble.predict_row, loss.decode, loss.plain
  local round_rows, expand = not loss.continuous and core.features.round_rows, (own.basis or own.offset) and head.expand
  local names = named_rows.for_core(state.schema)
  return loss.decodes_largest and not expand and ensemble:class_predictor(names, model, general) or function(self, row)
    local scores = rawequal(self, model) and predict_row(ensemble, row, names)
    if not scores then
      return general(self, row)
    end
    local full = expand and expand(own, scores) or scores
    return plain(decode(round_rows and round_rows(full) or full), 1)
  end
end
