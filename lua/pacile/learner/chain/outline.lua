-- All of a chain but its weights: its tags, its grammar, and how it reads a sequence.
local check = require "pacile.support.check"
local core = require "pacile.core"
local grammar = require "pacile.model.chain.grammar"
local sequences = require "pacile.data.inputs.sequences"
local spans = require "pacile.data.spans"

local MOST_TAGS, SAMPLED_TOKENS = 2048, 100
-- The numbers' means and spreads come from about this many cells.
local MEASURED_CELLS = 1 << 20

local function list_tags(column, y)
  local seen = {}
  for row, tags in ipairs(y) do
    if #tags ~= sequences.length(column[row]) then
      check.fail("a sequence of %d tokens has %d tags", sequences.length(column[row]), #tags)
    end
    for place = 1, #tags do
      seen[tags[place]] = true
    end
  end
  local tags = check.sorted_keys(seen)
  if #tags > MOST_TAGS then
    check.fail("there are %d different tags, and a chain can have %d; is target the right column?", #tags, MOST_TAGS)
  end
  return tags
end

---@param column pacile.Sequence[]
---@return pacile.Matrix center
---@return pacile.Matrix spread
local function measure_numbers(column)
  local width, tokens, parts = select(2, column[1].numbers:shape()), 0, {}
  for _, sequence in ipairs(column) do
    tokens = tokens + sequences.length(sequence)
  end
  for row = 1, #column, 1 + tokens * width // MEASURED_CELLS do
    parts[#parts + 1] = column[row].numbers
  end
  local center, spread = core.features.summarize(core.matrix.stack(parts))
  for index = 1, width do
    spread:set(1, index, spread:get(1, index) > 0 and spread:get(1, index) or 1)
  end
  return center, spread
end

---Tokens on which the user's function is tried again after loading. They come from different sequences, so that the
---model gives no sequence away.
---@param column pacile.Sequence[]
local function sample_tokens(column)
  local texts, numbers = {}, {}
  for token = 1, SAMPLED_TOKENS do
    local sequence = column[(token - 1) * #column // SAMPLED_TOKENS + 1]
    local place = token % sequences.length(sequence) + 1
    for index, list in ipairs { sequence[1] and sequence, table.unpack(sequence.columns or {}) } do
      texts[index] = texts[index] or {}
      texts[index][token] = list[place]
    end
    numbers[token] = sequence.numbers and sequence.numbers:row(place)
  end
  return texts, numbers[1] and core.matrix.new(numbers)
end

---@param column pacile.Sequence[]
---@param y string[][]
---@param loss pacile.LossDefinition
---@param token_features? pacile.TokenFeatures
---@return pacile.Chain
return function(column, y, loss, token_features)
  local tags = list_tags(column, y)
  local stray = loss.name == "span" and spans.stray(tags)
  if stray then
    check.fail("the span loss needs tags such as O, B-place and I-place, and %s is not one", check.show(stray))
  end
  local head = { kind = "chain", tags = tags, strict = grammar.is_kept(tags, y) }
  if column[1].numbers then
    head.center, head.spread = measure_numbers(column)
  end
  if token_features then
    local texts, numbers = sample_tokens(column)
    local sample = { texts = texts, numbers = numbers and core.features.fill_missing(numbers, head.center) }
    head.own = { hook = "token_features", call = token_features, sample = sample }
  end
  return head
end
