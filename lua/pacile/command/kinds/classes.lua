-- Evaluating classes: each one's precision and recall, and what it is taken for.
local console = require "pacile.command.console"
local dataset = require "pacile.data.dataset"
local metrics = require "pacile.evaluate.metrics"

local COLUMNS = { "support", "precision", "recall", "f1" }

-- With more classes than these, the matrix is not printed, and then not in the JSON either.
local MOST_PRINTED, MOST_KEPT = 20, 1000
local MISTAKES_PRINTED = 10

---The true classes. Those that the model lacks share one more, so that they can't pass for right answers.
---@param evaluation pacile.Evaluation
---@return integer[] truth
---@return string[] names
local function true_classes(evaluation)
  local truth, names, unseen = evaluation.data.y:column(1), {}, dataset.unseen(evaluation.data)
  for class, name in ipairs(evaluation.model.class_names) do
    names[class] = name
  end
  names[#names + 1] = unseen and "(unknown)"
  for row in next, unseen or {} do
    truth[row] = #names
  end
  return truth, names
end

---@param results table
---@return any[][]
local function matrix_rows(results)
  local rows = { { "true \\ predicted" } }
  for class, entry in ipairs(results.classes) do
    rows[1][class + 1], rows[class + 1] = entry.name, { entry.name, table.unpack(results.confusion[class]) }
  end
  return rows
end

---@param results table
---@return any[][]
local function commonest_mistakes(results)
  local mistakes = {}
  for truth, counts in ipairs(results.confusion) do
    for predicted, count in ipairs(counts) do
      if count > 0 and predicted ~= truth then
        mistakes[#mistakes + 1] =
          { results.classes[truth].name, results.classes[predicted].name, count, place = #mistakes }
      end
    end
  end
  table.sort(mistakes, function(a, b)
    return a[3] > b[3] or a[3] == b[3] and a.place < b.place
  end)
  return table.move(mistakes, 1, MISTAKES_PRINTED, 2, { { "true", "predicted", "rows" } })
end

---@type pacile.Presentation
return {
  measure = function(evaluation)
    if not evaluation.model.class_names then
      return {}
    end
    local truth, names = true_classes(evaluation)
    local settings = { names = names }
    return {
      classes = metrics.per_class(evaluation.outputs, truth, settings),
      confusion = #names <= MOST_KEPT and metrics.confusion(evaluation.outputs, truth, settings):to_table() or nil,
    }
  end,
  tables = function(results)
    return {
      results.classes and console.rows("class", results.classes, COLUMNS),
      results.confusion and (#results.classes <= MOST_PRINTED and matrix_rows or commonest_mistakes)(results),
    }
  end,
}
