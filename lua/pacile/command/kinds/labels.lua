-- Evaluating label sets: their metrics, and a line for each label.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local console = require "pacile.command.console"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local metrics = require "pacile.evaluate.metrics"
local protocol = require "pacile.loss.protocol"

local COLUMNS = { "support", "precision", "recall", "f1", "average_precision" }

-- The metrics that a tag counts against although the model lacks it. The others are means over the model's labels.
local OVER_ALL_TAGS = { "subset_accuracy", "example_f1", "example_jaccard", "micro_f1", "micro_jaccard" }

---The metrics of the scores. Each is a mean over rows, so they go by in blocks.
---@param model pacile.Model
---@param data pacile.Data
---@return table<string, number>
local function of_scores(model, data)
  local means, rows, labels = {}, data.y:shape()
  batch.in_blocks(rows, labels, function(first, last)
    local block = data:select(batch.range(first, last))
    for name, mean in next, core.metrics.rankings(model:label_scores(block), block.y, 1, labels) do
      means[name] = (means[name] or 0) + mean * (block:size() / rows)
    end
    return {}
  end, console.progress)
  return means
end

---@param outputs pacile.Matrix
---@param data pacile.Data
---@return table<string, number>
local function summarize(outputs, data)
  local summary, tags, width = metrics.summary(outputs, data.y), dataset.unseen(data), 0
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
    local has_scores = protocol.of(model.loss).label_scores and not dataset.schema(data).given
    local scores = has_scores and evaluation.per_label and model:label_scores(data) or nil
    local settings = { names = model.label_names, scores = scores }
    return {
      metrics = check.merge(summarize(outputs, data), has_scores and of_scores(model, data) or {}),
      labels = evaluation.per_label and metrics.per_label(outputs, data.y, settings) or nil,
    }
  end,
  tables = function(results)
    return { results.labels and console.rows("label", results.labels, COLUMNS) }
  end,
}
