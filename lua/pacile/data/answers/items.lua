-- An answer about a row's items: y has a grade for each item, or for a matching a partner for each of the first list.
local core = require "pacile.core"
local runtime_module = require "pacile.support.runtime_module"

-- Grades with more values than this are measurements, and are not listed.
local MOST_LISTED = 50

---@param data pacile.Data
---@param name_of fun(entry: number): string|number
---@return table[]
local function counted(data, name_of)
  local counts, names, total, entries = {}, {}, 0, {}
  for _, answer in ipairs(data.y) do
    for _, entry in ipairs(type(answer) == "table" and answer or {}) do
      local name = type(entry) == "number" and name_of(entry)
      if name then
        names[#names + 1] = not counts[name] and name or nil
        counts[name], total = (counts[name] or 0) + 1, total + 1
      end
    end
  end
  table.sort(names)
  for index, name in ipairs(#names <= MOST_LISTED and names or {}) do
    entries[index] = { name = type(name) == "number" and core.format_number(name + 0.0) or name, count = counts[name],
      share = counts[name] / total }
  end
  return entries
end

---@param own table
---@param name_of fun(entry: number): string|number
---@return pacile.AnswerKind
local function kind(own, name_of)
  function own.names()
    return {}
  end
  function own.in_words(_, output)
    return output
  end
  function own.cells(_, output)
    return { output }
  end
  function own.export()
    return runtime_module.new("pacile.runtime.data.answer_tags")
  end
  function own.summarize(data)
    return counted(data, name_of)
  end
  return own
end

return {
  pairs = kind({
    name = "pairs",
    plural = "partners",
    counted = "members",
    default_loss = "matching",
    holds = function(schema)
      return schema.pair ~= nil
    end,
  }, function(partner)
    return partner > 0 and "one" or "none"
  end),
  items = kind({
    name = "items",
    plural = "grades",
    counted = "items",
    default_loss = "ndcg",
    holds = function(schema)
      return schema.items ~= nil
    end,
  }, function(grade)
    return grade
  end),
}
