-- The rule of a model that has no other: the output with the least expected loss, by the loss's own decoder.
local answers = require "pacile.data.answers"
local layout = require "pacile.data.layout"
local protocol = require "pacile.loss.protocol"
local scorers = require "pacile.model.scorers"

---@type pacile.RuleKind
return {
  saved = {},
  decide = function(state, scores)
    local own = scorers.of(state.head).decode
    return own and own(state, scores) or protocol.of(state.loss).decode(scores)
  end,
  plain = function(state, outputs, row)
    return protocol.of(state.loss).plain(outputs, row)
  end,
  in_words = function(state, output)
    return answers.of_loss(protocol.of(state.loss)).in_words(state.schema, output)
  end,
  cells = function(state, output)
    return answers.of_loss(protocol.of(state.loss)).cells(state.schema, output)
  end,
  columns = function(state)
    return (state.schema.given or {}).row_loss and { "accepted" } or layout.label_names(state.schema)
  end,
}
