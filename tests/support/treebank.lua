-- Sentences with a verb, its subject and object, and phrases that belong to the verb or, with "of", to the last noun.
local pacile = require "pacile"

local treebank = {}

local NOUNS, VERBS = { "cat", "dog", "park", "ball", "friend" }, { "sees", "likes", "finds" }

-- Lists of sentences and of trees. With the chance `noise`, a phrase belongs to the other one.
function treebank.lists(count, seed, noise)
  local rng, tokens, trees = pacile.rng(seed), {}, {}
  for row = 1, count do
    local words, tags, tree = {}, {}, { labels = {} }
    local function add(word, tag, head, label)
      words[#words + 1], tags[#words + 1], tree[#words + 1], tree.labels[#words + 1] = word, tag, head, label
    end
    add(NOUNS[rng:integer(1, 5)], "NOUN", 2, "nsubj")
    add(VERBS[rng:integer(1, 3)], "VERB", 0, "root")
    add(NOUNS[rng:integer(1, 5)], "NOUN", 2, "obj")
    for _ = 1, rng:integer(0, 3) do
      local is_of = rng:uniform() < 0.5
      local modifies_noun = is_of ~= (rng:uniform() < (noise or 0))
      add(is_of and "of" or "in", "ADP", #words + 2, "case")
      add(NOUNS[rng:integer(1, 5)], "NOUN", modifies_noun and #words - 1 or 2, modifies_noun and "nmod" or "obl")
    end
    words.columns = { tags }
    tokens[row], trees[row] = words, tree
  end
  return tokens, trees
end

function treebank.data(count, seed, noise)
  local tokens, trees = treebank.lists(count, seed, noise)
  return pacile.data.new { tokens = tokens, trees = trees }
end

function treebank.conllu(count, seed)
  local tokens, trees = treebank.lists(count, seed)
  local lines = {}
  for row, words in ipairs(tokens) do
    lines[#lines + 1] = "# sent_id = " .. row
    for place, word in ipairs(words) do
      lines[#lines + 1] = table.concat({ place, word, word, words.columns[1][place], "_", "_", trees[row][place],
        trees[row].labels[place], "_", "_" }, "\t")
    end
    lines[#lines + 1] = ""
  end
  return table.concat(lines, "\n") .. "\n"
end

return treebank
