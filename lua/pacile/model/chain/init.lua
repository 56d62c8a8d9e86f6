-- The scorer of a linear chain. Its scores are a list with a pacile.SequenceScores for each row.
local check = require "pacile.support.check"
local core = require "pacile.core"
local encoding = require "pacile.model.chain.encoding"
local envelope = require "pacile.support.envelope"
local grammar = require "pacile.model.chain.grammar"
local hooks = require "pacile.support.hooks"
local layout = require "pacile.data.layout"
local runtime_module = require "pacile.support.runtime_module"
local sequences = require "pacile.data.inputs.sequences"

---@class pacile.Chain: pacile.Encoding
---@field kind "chain"
---@field tags string[]
---@field strict boolean its paths keep to the scheme of its tags
---@field packed string the features of tokens, with their weights
---@field number_weights pacile.Matrix a row for each of a token's numbers
---@field transitions pacile.Matrix
---@field engine? pacile.ChainEngine

---@class pacile.ChainEngine
---@field decoder pacile.ChainDecoder
---@field grammar pacile.Grammar

---They are computed when asked for, so a batch never holds a number for each of its tokens and tags.
---@class pacile.ChainScores: pacile.SequenceScores
---@field head pacile.Chain
---@field sequence pacile.Sequence
local Scores = {}
Scores.__index = Scores

---@param head pacile.Chain
---@param method pacile.Decoding
---@return pacile.Decoding
local function possible(head, method)
  return method == "spans" and not head.engine.grammar.outside and "tokens" or method
end

function Scores:decode(method)
  local length, texts, own, numbers = encoding.parts(self.head, self.sequence)
  if length == 0 then
    return {}, 0
  end
  return self.head.engine.decoder:decode(length, texts, own, numbers, possible(self.head, method), self.tags)
end

function Scores:marginals()
  return sequences.length(self.sequence) == 0 and core.matrix.zeros(0, #self.tags)
    or self.head.engine.decoder:marginals(encoding.parts(self.head, self.sequence))
end

local SAMPLE = check.record {
  texts = check.required(check.list_of(check.list_of(check.string))),
  numbers = envelope.dense,
}

local chain = {
  -- A block of rows is then a few thousand sequences, between which progress is reported.
  widest = 1000,
  saved = {
    tags = check.required(check.validator("a list of different tags", layout.are_names)),
    strict = check.required(check.boolean),
    packed = check.required(check.validator("base64", check.string.accepts, core.codec.from_base64)),
    number_weights = check.required(envelope.dense),
    transitions = check.required(envelope.dense),
    center = envelope.dense,
    spread = envelope.dense,
    own = check.record(check.merge(hooks.saved, { sample = check.required(SAMPLE) })),
  },
}

---@param head pacile.Chain
---@param numbers integer
---@return boolean
local function has_shapes(head, numbers)
  local tags = #head.tags
  local scaled = head.center and head.spread and check.has_shape(head.center, 1, numbers)
    and check.has_shape(head.spread, 1, numbers) and head.spread:min() > 0
  return check.has_shape(head.transitions, tags, tags) and check.has_shape(head.number_weights, numbers, tags)
    and (scaled or numbers == 0)
end

---@param head pacile.Chain
function chain.validate(head, _, loss, schema)
  if loss.output ~= "sequence" or not schema.sequences then
    check.fail("a chain needs tokens, and a loss on their tags")
  elseif not has_shapes(head, #schema.sequences.numbers) then
    check.fail("the chain's weights do not fit its %d tags and %d numbers", #head.tags, #schema.sequences.numbers)
  elseif not head.engine then
    local tagger = core.chain.tagger(head.packed, head.number_weights)
    local scheme = grammar.of(head.tags, head.strict)
    local decoder = core.chain.decoder(tagger, head.transitions, scheme.legal, scheme.types, scheme.outside or 1)
    head.engine = { decoder = decoder, grammar = scheme }
  end
end

---@param head pacile.Chain
function chain.scores(head, _, raw)
  local scores = {}
  for row, sequence in ipairs(raw.sequences[1]) do
    scores[row] = setmetatable({ head = head, sequence = sequence, tags = head.tags }, Scores)
  end
  return scores
end

---@param head pacile.Chain
function chain.shortcut(head, loss, schema)
  local decoder, method = head.engine.decoder, possible(head, loss.decoding)
  local columns, are_words = #schema.sequences.texts - 1, core.chain.are_words
  return not (head.own or schema.sequences.numbers[1]) and function(row)
    return are_words(row, columns)
      and decoder:decode(#row, { row, table.unpack(row.columns or row, 1, columns) }, nil, nil, method, head.tags, true)
  end or nil
end

---@param scores pacile.SequenceScores[]
function chain.probabilities(_, scores)
  local marginals = {}
  for row, each in ipairs(scores) do
    marginals[row] = each:marginals()
  end
  return marginals
end

---@param head pacile.Chain
function chain.store(head)
  local stored = check.merge(head, { packed = core.codec.to_base64(head.packed) })
  stored.engine = nil
  return stored
end

---@param head pacile.Chain
function chain.export(head, scoring)
  if head.own then
    scoring.refuse_function("setting", head.own.hook)
  end
  local data = check.merge(head, head.engine.grammar)
  data.engine, data.unicode, data.small_letters = nil, scoring.unicode.for_tokens(), scoring.unicode.small_letters()
  return runtime_module.new("pacile.runtime.chain.scorer", data)
end

---A digest of what the user's function says of the sample.
---@param head pacile.Chain
function chain.probe(head)
  if not head.own then
    return {}
  end
  local texts = head.own.sample.texts
  local sequence = table.move(texts[1] or {}, 1, #(texts[1] or {}), 1, {})
  sequence.columns, sequence.numbers = texts[2] and table.move(texts, 2, #texts, 1, {}), head.own.sample.numbers
  local lists = {}
  for position, names in ipairs(encoding.own_features(head.own.call, sequence)) do
    table.sort(names, core.precedes)
    lists[position] = table.concat(names, "\0")
  end
  return { core.matrix.new { { core.codec.checksum(table.concat(lists, "\1")):byte(1, -1) } } }
end

return chain
