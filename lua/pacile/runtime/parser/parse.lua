-- From a sentence to its tree, for the library and for exports. They differ only in how they choose heads and labels.
local features = require "pacile.runtime.parser.features"

---@class pacile.ParserModel
---@field labels? string[]
---@field heads fun(atoms: number[][]): pacile.Tree, number[] those of the best tree, and the probability of each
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
  local attached, labelled, tree, chances = 0, 0, model.heads(atoms)
  local relations = model.labels and model.relations(features.relations(atoms, tags, tree), atoms, tree)
  tree.labels = relations and {}
  for word, chance in ipairs(chances) do
    if relations then
      tree.labels[word] = model.labels[relations[word][1]]
    end
    attached, labelled = attached + chance, labelled + chance * (relations and relations[word][2] or 1)
  end
  return tree, attached / #sequence, labelled / #sequence
end
