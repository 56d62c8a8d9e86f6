-- What makes a list of heads a dependency tree.
local check = require "pacile.support.check"
local features = require "pacile.runtime.parser.features"

local trees = {}

---@param tree any
---@param words? integer
---@return string? what is wrong with it
function trees.fault(tree, words)
  local count = type(tree) == "table" and rawlen(tree) or 0
  if count == 0 or count ~= (words or count) then
    return "it must list a head for each word"
  elseif count > features.MOST_WORDS then
    return ("it has %d words, and there can be at most %d"):format(count, features.MOST_WORDS)
  end
  local labels, roots, reached = rawget(tree, "labels"), 0, { [0] = 0 }
  for word = 1, count do
    local head = rawget(tree, word)
    if type(head) ~= "number" or head % 1 ~= 0 or head < 0 or head > count then
      return ("the head of word %d is %s, which is neither a word's place nor 0"):format(word, check.show(head))
    elseif labels ~= nil and not (check.is_list(labels) and #labels == count and type(labels[word]) == "string") then
      return "its labels must list a string for each word"
    end
    roots = roots + (head == 0 and 1 or 0)
  end
  for first = 1, count do
    local word = first
    while not reached[word] do
      reached[word], word = first, tree[word]
    end
    if reached[word] == first then
      return ("word %d is in a cycle"):format(word)
    end
  end
  return roots ~= 1 and ("it has %d roots, where a tree has one"):format(roots) or nil
end

---@param tree pacile.Tree
---@return pacile.Tree
function trees.copy(tree)
  local copy = { labels = tree.labels and table.move(tree.labels, 1, #tree, 1, {}) }
  for word, head in ipairs(tree) do
    copy[word] = math.tointeger(head)
  end
  return copy
end

return trees
