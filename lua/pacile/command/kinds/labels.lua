-- Evaluating label sets: their metrics, and a line for each label.
local console = require "pacile.command.console"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local metrics = require "pacile.evaluate.metrics"
local protocol = require "pacile.loss.protocol"

local COLUMNS = { "support", "precision", "recall", "f1", "average_precision" }

-- The metrics that a tag counts against although the model lacks it. The others are means over the model's labels.
local OVER_ALL_TAGS = { "subset_accuracy", "example_f1", "example_jaccard", "micro_f1", "micro_jaccard" }

---@param outputs pacile.Matrix
---@param data pacile.Data
---@param scores? pacile.Matrix
---@return table<string, number>
local function summarize(outputs, data, scores)
  local summary, tags, width = metrics.summary(outputs, data.y, { scores = scores }), dataset.unseen(data), 0
  for _, names in next, tags or {} do
    width = math.max(width, #names)
  end
  if tags then
    local never = core.matrix.zeros(data:size(), width)
    local further = never:copy()
    for row, names in next, tags do
      for column = 1, #names do
        further:set(row, column, 1)
      end
    end
    local whole = metrics.summary(core.matrix.join { outputs, never }, core.matrix.join { data.y, further })
    for _, name in ipairs(OVER_ALL_TAGS) do
      summary[name] = whole[name]
    end
  end
  return summary
end

---@type pacile.Presentation
return {
  measure = function(evaluation)
    local model, data, outputs = evaluation.model, evaluation.data, evaluation.outputs
    local scores = protocol.of(model.loss).label_scores and not dataset.schema(data).given and model:label_scores(data)
    local settings = { names = model.label_names, scores = scores }
    return {
      metrics = summarize(outputs, data, scores),
      labels = evaluation.per_label and metrics.per_label(outputs, data.y, settings) or nil,
    }
  end,
  tables = function(results)
    return { results.labels and console.rows("label", results.labels, COLUMNS) }
  end,
}
