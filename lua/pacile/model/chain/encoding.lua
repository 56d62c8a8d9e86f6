-- From a sequence to what the chain's C code reads: numbered features, and numbers on a common scale.
local check = require "pacile.support.check"
local core = require "pacile.core"
local sequences = require "pacile.data.inputs.sequences"

local encoding = {}

---A user's function, which names further features of the token at a position.
---@alias pacile.TokenFeatures fun(tokens: pacile.Sequence, position: integer): string[]|string|nil

---@class pacile.Encoding
---@field center? pacile.Matrix of the numbers
---@field spread? pacile.Matrix
---@field own? { hook: string, call: pacile.TokenFeatures, sample: { texts: string[][], numbers: pacile.Matrix? } }

---@param call pacile.TokenFeatures
---@param sequence pacile.Sequence
---@return string[][]
function encoding.own_features(call, sequence)
  local lists = {}
  for position = 1, sequences.length(sequence) do
    local names = call(sequence, position) or {}
    names = type(names) == "string" and { names } or names
    if not check.is_list(names) then
      check.fail("token_features must return a list of strings, with no nil in it, not %s", check.show(names))
    end
    ---@cast names string[]
    lists[position] = table.move(names, 1, rawlen(names), 1, {})
  end
  return lists
end

---@param how pacile.Encoding
---@param sequence pacile.Sequence
---@return integer length
---@return string[][] texts a list for each column
---@return string[][]? own features, a list for each token
---@return pacile.Matrix? numbers
function encoding.parts(how, sequence)
  local texts = sequence[1] and { sequence, table.unpack(sequence.columns or {}) } or {}
  for index, column in ipairs(texts) do
    texts[index] = core.text.compose_all(column)
  end
  local numbers = sequence.numbers and core.features.rescale(sequence.numbers, how.center, how.spread)
  return sequences.length(sequence), texts, how.own and encoding.own_features(how.own.call, sequence), numbers
end

---The dictionary learns the sequence's features, unless it is frozen.
---@param how pacile.Encoding
---@param dictionary pacile.ChainDictionary
---@param sequence pacile.Sequence
---@param tags string[]
---@param tag_numbers table<string, integer>
---@return pacile.ChainExample
function encoding.example(how, dictionary, sequence, tags, tag_numbers)
  local length, texts, own, numbers = encoding.parts(how, sequence)
  return dictionary:encode(length, texts, own, numbers, tags, tag_numbers)
end

return encoding
