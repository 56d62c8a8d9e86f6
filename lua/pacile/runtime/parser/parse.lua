-- From a sentence to its tree, for the library and for exports. They differ only in how they sum weights.
local best_tree = require "pacile.runtime.parser.tree"
local features = require "pacile.runtime.parser.features"

---@class pacile.ParserModel
---@field labels? string[]
---@field heads fun(atoms: number[][]): number[][] each word's probability of each head, with the root's first
---Each word's likeliest label and its probability, from the tree's atoms and the words'.
---@field relations fun(of_tree: number[][], atoms: number[][], heads: integer[]): number[][]

---@param model pacile.ParserModel
---@param sequence pacile.Sequence
---@return pacile.Tree
---@return number attached the share of words whose head is expected to be right
---@return number labelled and whose label is too
return function(model, sequence)
  if not sequence[1] then
    return { labels = model.labels and {} }, 1, 1
  end
  local atoms, tags = features.atoms(sequence)
  local chances, attached, labelled = model.heads(atoms), 0, 0
  local tree = best_tree(chances) --[[@as pacile.Tree]]
  local relations = model.labels and model.relations(features.relations(atoms, tags, tree), atoms, tree)
  tree.labels = relations and {}
  for word = 1, #sequence do
    local chance = chances[word][tree[word] + 1]
    if relations then
      tree.labels[word] = model.labels[relations[word][1]]
    end
    attached, labelled = attached + chance, labelled + chance * (relations and relations[word][2] or 1)
  end
  return tree, attached / #sequence, labelled / #sequence
end
