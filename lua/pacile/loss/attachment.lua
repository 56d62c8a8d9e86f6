-- The share of a sentence's words with a wrong head or label. It is a sum over arcs, which a parser scores.
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local listed = require "pacile.loss.listed"
local map = require("pacile.math.batch").map
local runtime_module = require "pacile.support.runtime_module"
local trees = require "pacile.data.trees"

---A tree, then the share of heads that is expected to be right, and of heads with their labels.
---@alias pacile.Parse { [1]: pacile.Tree, [2]: number, [3]: number }

---Whether another parser's outputs are heads alone.
---@param data pacile.Data
---@return boolean
local function lacks_labels(data)
  return #((dataset.schema(data).given or {}).predicted or {}) == 1
end

local attachment = {
  name = "attachment",
  validators = { labelled = check.default(check.boolean, true) },
  from_data = function(data)
    local first = type(data.y) == "table" and data.y[1]
    return { labelled = type(first) == "table" and first.labels ~= nil and not lacks_labels(data) }
  end,
  flags = { labelled = "attachment: true or false: whether a wrong label counts (default: if there are labels)" },
  shapes = { labelled = "boolean" },
}

---@param z pacile.Tree
---@param y pacile.Tree
---@param labelled boolean
---@return integer
function attachment.right_words(z, y, labelled)
  local right = 0
  for word, head in ipairs(y) do
    right = right + (z[word] == head and (not labelled or z.labels and z.labels[word] == y.labels[word]) and 1 or 0)
  end
  return right
end

function attachment.define(settings)
  local labelled = settings.labelled
  local definition, as_list = listed.define({
    title = labelled and "labelled attachment loss" or "unlabelled attachment loss",
    meaning = ("the share of a sentence's words with a wrong head%s"):format(labelled and " or label" or ""),
    warning = "the bound assumes that new sentences have lemmas, tags and features as good as those given here",
    output = "tree",
  }, 'the %s needs dependency trees and a parser: read CoNLL-U with target = "HEAD", or give tokens and trees to '
    .. "pacile.data.new")

  function definition.check(y)
    for row, tree in ipairs(as_list(y)) do
      local fault = trees.fault(tree) or labelled and not tree.labels and "it has no labels; set labelled to false"
      if fault then
        check.fail("under the %s, row %d of y must be a tree, but %s", definition.title, row, fault)
      end
    end
  end

  function definition.check_data(data)
    if labelled and lacks_labels(data) then
      check.fail("predicted names only heads, so name their labels too, or set labelled to false")
    end
  end

  function definition.values(z, y)
    definition.check(y)
    local values = {}
    for row, tree in ipairs(y) do
      if type(z) ~= "table" or #z ~= #y or type(z[row]) ~= "table" or #z[row] ~= #tree then
        check.fail("row %d needs a predicted head for each of its %d words", row, #tree)
      end
      values[row] = 1 - attachment.right_words(z[row], tree, labelled) / #tree
    end
    return core.matrix.column(values)
  end

  ---@param parses pacile.Parse[]
  local function results(parses, result)
    return map(as_list(parses), function(parse)
      return parse[result]
    end)
  end

  function definition.decode(parses)
    return results(parses, 1)
  end

  function definition.confidence(parses)
    return core.matrix.column(results(parses, labelled and 3 or 2))
  end

  function definition.export()
    return runtime_module.new("pacile.runtime.loss.attachment", { result = 1 })
  end

  function definition.export_confidence()
    return runtime_module.new("pacile.runtime.loss.attachment", { result = labelled and 3 or 2 })
  end
  return definition
end

return attachment
