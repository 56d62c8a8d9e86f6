-- The scorer of a dependency parser. Its scores are a list with a pacile.Parse for each row.
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local features = require "pacile.runtime.parser.features"
local layout = require "pacile.data.layout"
local parse = require "pacile.runtime.parser.parse"
local runtime_module = require "pacile.support.runtime_module"

local matrix = core.matrix

---@class pacile.Parser
---@field kind "parser"
---@field bytes string a signed byte for each weight
---@field labels? string[]

local parser = {
  -- A block of rows is then a few hundred sentences, between which progress is reported.
  widest = 1 << 13,
  saved = {
    bytes = check.required(envelope.bytes),
    labels = check.validator("a list of different labels", function(labels)
      return layout.are_names(labels) and labels[1] ~= nil
    end),
  },
}

---@param keys number[][]
---@param atoms integer
---@return fun(rows: pacile.Rows): pacile.Matrix
local function keys_by(keys, atoms)
  local weights = matrix.zeros(atoms, #keys)
  for key, terms in ipairs(keys) do
    for term = 1, #terms, 2 do
      weights:set(terms[term], key, terms[term + 1])
    end
  end
  return function(rows)
    return matrix.product(rows, weights)
  end
end

parser.arc_keys = keys_by(features.arc_keys, features.arc_atoms)
parser.relation_keys = keys_by(features.relation_keys, features.relation_atoms)

---@param of_tree number[][]
---@param atoms pacile.Matrix of the root and the words
---@param heads integer[]
---@return pacile.Matrix the atoms of each word's relation
function parser.relation_atoms(of_tree, atoms, heads)
  local places = {}
  for word, head in ipairs(heads) do
    places[word] = head + 1
  end
  return matrix.join { of_tree, atoms:select_rows(places), matrix.slice(atoms, 2, #heads + 1) }
end

---@param head pacile.Parser
function parser.validate(head, _, loss, schema)
  local columns = schema.sequences
  if loss.output ~= "tree" or not (schema.trees and columns and columns.texts[1]) or columns.numbers[1] then
    check.fail("a parser needs words with no numbers, and the attachment loss")
  elseif #head.bytes == 0 or #head.bytes & (#head.bytes - 1) ~= 0 then
    check.fail("the parser's weights must number a power of 2")
  end
end

---@param head pacile.Parser
function parser.scores(head, _, raw)
  local model, parses = { labels = head.labels }, {}
  ---@type pacile.Matrix the atoms of the sentence at hand
  local words
  function model.heads(atoms)
    words = matrix.new(atoms)
    return core.parser.tree(core.parser.heads(head.bytes, parser.arc_keys(words)))
  end
  function model.relations(of_tree, _, heads)
    local keys = parser.relation_keys(parser.relation_atoms(of_tree, words, heads))
    return core.parser.labels(head.bytes, keys, #head.labels):to_table()
  end
  for row, sequence in ipairs(raw.sequences[1]) do
    if #sequence > features.MOST_WORDS then
      check.fail("a sentence has %d words, and there can be at most %d", #sequence, features.MOST_WORDS)
    end
    parses[row] = { parse(model, sequence) }
  end
  return parses
end

---@param head pacile.Parser
function parser.store(head)
  return check.merge(head, { bytes = envelope.store_bytes(head.bytes) })
end

---Most weights are near zero. Moved to the middle of ASCII, they need no escapes in a string.
---@param head pacile.Parser
function parser.export(head)
  local rotation, rotated = ("M"):byte(), {}
  for plain = 0, 255 do
    rotated[string.char(plain)] = string.char((plain + rotation) % 256)
  end
  return runtime_module.new("pacile.runtime.parser.weights",
    { bytes = head.bytes:gsub(".", rotated), rotation = rotation, labels = head.labels })
end

return parser
