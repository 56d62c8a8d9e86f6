-- CoNLL-U with the target HEAD, whose sentences are read as dependency trees.
local spelling = require "pacile.data.spelling"
local trees = require "pacile.data.trees"

local reader = {}

local INPUTS = { "FORM", "LEMMA", "UPOS", "XPOS", "FEATS" }

---The columns of such a file. Those after the words are known by their places, so none may be missing.
---@param reading pacile.Reading
---@param target? pacile.Column
---@return pacile.TokenColumns? nil for any other file
function reader.columns(reading, target)
  local like, source, found = reading.like, reading.source, { texts = {}, numbers = {} }
  local is_universal = reading.header.dialect == "conll" and reading.header.words ~= nil
  if not (like and like.trees or not like and is_universal and target and target.name == "HEAD") then
    return nil
  elseif not is_universal or like and #like.sequences.texts ~= #INPUTS then
    source:refuse(nil, "trees are read only from CoNLL-U, for a model of its words, lemmas, tags and features")
  end
  for _, option in ipairs { "ignore", "keep", "predicted" } do
    if reading.settings[option] then
      source:refuse(nil, "%s does not go with trees", option)
    end
  end
  for index, name in ipairs(INPUTS) do
    found.texts[index] = reading.find(name) or source:refuse(nil, "trees need the column %s, if only as _", name)
  end
  found.target = reading.find("HEAD") or source:refuse(nil, "trees need the column HEAD, if only as _")
  found.relations, found.are_trees = reading.find("DEPREL"), true
  return found
end

---@param source pacile.Source
---@param heads string[]
---@param relations string[] empty without their column
---@param line integer
---@return pacile.Tree
function reader.tree(source, heads, relations, line)
  local tree, labels, named = {}, {}, 0
  for word, head in ipairs(heads) do
    tree[word] = head:find("^[0-9][0-9]?[0-9]?[0-9]?$") and tonumber(head, 10) or head
    labels[word] = spelling.clean(relations[word] or "_")
    named = named + (labels[word] == "_" and 0 or 1)
  end
  tree.labels = named > 0 and labels or nil
  local fault = trees.fault(tree) or named > 0 and named < #heads and "only some of its words have a DEPREL"
  return fault and source:refuse({ line = line }, "this sentence is no tree: %s", fault) or tree
end

return reader
