-- A tag for each token of a sequence: y is a list of lists of strings.
local check = require "pacile.support.check"
local runtime_module = require "pacile.support.runtime_module"

---@type pacile.AnswerKind
return {
  name = "sequence",
  plural = "tags",
  counted = "tokens",
  default_loss = "token",
  learner = "chain",
  holds = function(schema)
    return schema.sequences ~= nil
  end,
  -- Only a model has a list of tags: those that it learnt.
  names = function()
    return {}
  end,
  in_words = function(_, tags)
    return tags
  end,
  cells = function(_, tags)
    return { table.concat(tags, " ") }
  end,
  export = function()
    return runtime_module.new("pacile.runtime.data.answer_tags")
  end,
  text_of = function(tags)
    return table.concat(tags, "\0")
  end,
  summarize = function(data)
    local counts, tokens, entries = {}, 0, {}
    for _, tags in ipairs(data.y) do
      for _, tag in ipairs(tags) do
        counts[tag], tokens = (counts[tag] or 0) + 1, tokens + 1
      end
    end
    for index, tag in ipairs(check.sorted_keys(counts)) do
      entries[index] = { name = tag, count = counts[tag], share = counts[tag] / tokens }
    end
    return entries
  end,
}
