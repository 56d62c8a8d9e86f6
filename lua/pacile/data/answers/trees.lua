-- A dependency tree over each row's tokens.
local check = require "pacile.support.check"
local runtime_module = require "pacile.support.runtime_module"

---Each word's head, or 0 for the root.
---@class pacile.Tree
---@field [integer] integer
---@field labels? string[] each word's relation to its head

---@type pacile.AnswerKind
return {
  name = "tree",
  plural = "relations",
  counted = "tokens",
  default_loss = "attachment",
  learner = "parser",
  holds = function(schema)
    return schema.trees ~= nil
  end,
  names = function()
    return {}
  end,
  in_words = function(_, tree)
    return tree
  end,
  cells = function(_, tree)
    return { table.concat(tree, " ") }
  end,
  export = function()
    return runtime_module.new("pacile.runtime.data.answer_tags")
  end,
  text_of = function(tree)
    return table.concat(tree, " ") .. "\0" .. table.concat(tree.labels or {}, "\0")
  end,
  summarize = function(data)
    local counts, tokens, entries = {}, 0, {}
    for _, tree in ipairs(data.y) do
      for _, label in ipairs(tree.labels or {}) do
        counts[label], tokens = (counts[label] or 0) + 1, tokens + 1
      end
    end
    for index, label in ipairs(check.sorted_keys(counts)) do
      entries[index] = { name = label, count = counts[label], share = counts[label] / tokens }
    end
    return entries
  end,
}
