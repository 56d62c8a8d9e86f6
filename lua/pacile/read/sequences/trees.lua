-- CoNLL-U with the target HEAD, whose sentences are read as dependency trees.
local check = require "pacile.support.check"
local roles = require "pacile.read.roles"
local spelling = require "pacile.data.spelling"
local trees = require "pacile.data.trees"

local reader = {}

local INPUTS = { "FORM", "LEMMA", "UPOS", "XPOS", "FEATS" }
local PLACE = "^[0-9][0-9]?[0-9]?[0-9]?$"

---@param source pacile.Source
---@param found pacile.TokenColumns
---@param read pacile.ReadSequence
---@return pacile.Tree
local function tree_of(source, found, read)
  local tree, labels, named, relations = {}, {}, 0, read.cells[found.relations] or {}
  for word, head in ipairs(read.tags) do
    tree[word] = head:find(PLACE) and tonumber(head, 10) or head
    labels[word] = spelling.clean(relations[word] or "_")
    named = named + (labels[word] == "_" and 0 or 1)
  end
  for word, head in ipairs(read.cells[found.texts[#INPUTS + 1]] or {}) do
    if not head:find(PLACE) then
      source:refuse({ line = read.line }, "the predicted head of word %d is %s, which is no word's place", word,
        check.show(head))
    end
  end
  tree.labels = named > 0 and labels or nil
  local fault = trees.fault(tree) or named > 0 and named < #tree and "only some of its words have a DEPREL"
  return fault and source:refuse({ line = read.line }, "this sentence is no tree: %s", fault) or tree
end

---Adds the columns of another parser's heads, and perhaps of its labels.
---@param reading pacile.Reading
---@param found pacile.TokenColumns
local function add_predicted(reading, found)
  local like, keys = reading.like, reading.settings.predicted
  local remembered = like and like.given and like.given.predicted or {}
  if keys and (keys[3] or like and #keys ~= #remembered) then
    reading.source:refuse(nil, "predicted names a column of heads and perhaps one of labels, %s",
      like and "as it did for the model" or "and no more")
  end
  for index, key in ipairs(keys or remembered) do
    local column = roles.column(reading, "predicted", key)
    for _, used in ipairs { found.target, found.relations or found.target, table.unpack(found.texts) } do
      if column == used then
        reading.source:refuse({ column = column }, "this column has another use, so it can't be in predicted")
      end
    end
    found.texts[#INPUTS + index], found.predicted = column, index
  end
end

---The columns of such a file. Those after the words are known by their places, so none may be missing.
---@param reading pacile.Reading
---@param target? pacile.Column
---@return pacile.TokenColumns? nil for any other file
function reader.columns(reading, target)
  local like, source, found = reading.like, reading.source, { texts = {}, numbers = {}, are_trees = true }
  local is_universal = reading.header.dialect == "conll" and reading.header.words ~= nil
  if not (like and like.trees or not like and is_universal and target and target.name == "HEAD") then
    return nil
  elseif not is_universal or like and #like.sequences.texts ~= #INPUTS + #((like.given or {}).predicted or {}) then
    source:refuse(nil, "trees are read only from CoNLL-U, for a model of its words, lemmas, tags and features")
  end
  for _, option in ipairs { "ignore", "keep" } do
    if reading.settings[option] then
      source:refuse(nil, "%s does not go with trees", option)
    end
  end
  for index, name in ipairs(INPUTS) do
    found.texts[index] = reading.find(name) or source:refuse(nil, "trees need the column %s, if only as _", name)
  end
  found.target = reading.find("HEAD") or source:refuse(nil, "trees need the column HEAD, if only as _")
  found.relations = reading.find("DEPREL")
  add_predicted(reading, found)
  function found.answer(read)
    return tree_of(source, found, read)
  end
  return found
end

return reader
