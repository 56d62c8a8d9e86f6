-- A parser in an exported model, which follows src/core/parser.c. Its scores are what `parse` gives.
local best_tree = require "pacile.runtime.parser.tree"
local fail = require "pacile.runtime.fail"
local features = require "pacile.runtime.parser.features"
local parse = require "pacile.runtime.parser.parse"
local vector = require "pacile.runtime.math.vector"

local KINDS, UNIT, DISTANCES, MOST_COUNTED = 24, 40, 8, 3

local function keys_of(atoms, templates, size)
  local keys = {}
  for index, terms in ipairs(templates) do
    local sum = 0.0
    for term = 1, #terms, 2 do
      sum = sum + atoms[terms[term]] * terms[term + 1]
    end
    keys[index] = sum % size
  end
  return keys
end

local function softmax(scores)
  local most, sum = -math.huge, 0
  for _, score in ipairs(scores) do
    most = math.max(most, score)
  end
  for place, score in ipairs(scores) do
    scores[place] = math.exp(score - most)
    sum = sum + scores[place]
  end
  for place, score in ipairs(scores) do
    scores[place] = score / sum
  end
  return scores
end

local function distance_class(distance)
  return distance <= 4 and distance - 1 or distance <= 6 and 4 or distance <= 10 and 5 or distance <= 20 and 6 or 7
end

return function(parser)
  local bytes, size, templates = parser.bytes, #parser.bytes, (#features.arc_keys - 1) / 2
  local model = { labels = parser.labels }

  local function weight(slot)
    return (bytes:byte(slot % size + 1) - parser.rotation + 128) % 256 - 128
  end

  local function score_side(keys, word, side, scores)
    local below, kinds, counts = keys[word + 1], {}, {}
    for distance = 1, side == 1 and #keys - 1 - word or word do
      local head = side == 1 and word + distance or word - distance
      local above, reach, sum = keys[head + 1], 2 + side * DISTANCES + distance_class(distance), 0
      for template = 1, templates do
        local key = above[template] + below[templates + template]
        sum = sum + weight(key + side) + weight(key + reach)
      end
      for _, kind in ipairs(kinds) do
        sum = sum + weight(above[1] + below[templates + 1] + kind + 2 * counts[kind] + side)
      end
      scores[head + 1] = sum / UNIT
      local kind = above.kind
      if counts[kind] or #kinds < KINDS then
        kinds[#kinds + 1] = not counts[kind] and kind or nil
        counts[kind] = math.min((counts[kind] or 0) + 1, MOST_COUNTED)
      end
    end
  end

  function model.heads(atoms)
    local keys, chances = {}, {}
    for place, own in ipairs(atoms) do
      keys[place] = keys_of(own, features.arc_keys, size)
      keys[place].kind = own[features.arc_keys[#features.arc_keys][1]]
    end
    for word = 1, #atoms - 1 do
      local scores = { [word + 1] = -math.huge }
      score_side(keys, word, 0, scores)
      score_side(keys, word, 1, scores)
      chances[word] = softmax(scores)
    end
    local heads = best_tree(chances)
    for word, head in ipairs(heads) do
      chances[word] = chances[word][head + 1]
    end
    return heads, chances
  end

  function model.relations(of_tree, atoms, heads)
    local chances = {}
    for word, own in ipairs(of_tree) do
      for _, part in ipairs { atoms[heads[word] + 1], atoms[word + 1] } do
        for _, atom in ipairs(part) do
          own[#own + 1] = atom
        end
      end
      local keys, scores = keys_of(own, features.relation_keys, size), {}
      for label = 1, #parser.labels do
        local sum = 0
        for _, key in ipairs(keys) do
          sum = sum + weight(key + label - 1)
        end
        scores[label] = sum / UNIT
      end
      local best = vector.first_largest(softmax(scores), #scores)
      chances[word] = { best, scores[best] }
    end
    return chances
  end

  return function(_, raw)
    if #raw.sequences > features.MOST_WORDS then
      fail.with("a sentence has %d words, and there can be at most %d", #raw.sequences, features.MOST_WORDS)
    end
    return { parse(model, raw.sequences) }
  end
end
