-- Measures of predicted label sets and of label scores. As with a loss, the prediction comes before the answer.
local check = require "pacile.support.check"
local class_metrics = require "pacile.evaluate.class_metrics"
local core = require "pacile.core"
local rates = require "pacile.evaluate.rates"
local signs = require "pacile.data.signs"
local span_metrics = require "pacile.evaluate.span_metrics"

local metrics = { confusion = class_metrics.confusion, per_class = class_metrics.per_class, spans = span_metrics }

---@param rows any
---@param what string
---@return pacile.Matrix
local function finite(rows, what)
  local matrix = core.matrix.from(rows, what)
  core.matrix.check_cells(matrix, what)
  return matrix
end

---@param rows any
---@param what string
---@return pacile.Matrix
local function label_sets(rows, what)
  local matrix = signs.as_labels(finite(rows, what))
  local row, column = core.metrics.find_non_label(matrix)
  if row and column then
    check.fail("row %d, column %d of %s is %s, but a label must be 0 or 1", row, column, what,
      check.show(matrix:get(row, column)))
  end
  return matrix
end

---@param z pacile.Rows
---@param y pacile.Rows
---@return table<string, number>
local function measure_sets(z, y)
  local answers = label_sets(y, "y")
  local counts, measures = core.metrics.sets(label_sets(z, "z"), answers)
  local rows, labels = answers:shape()
  local totals = counts:column_sums():row(1)
  local micro, f1_sum, jaccard_sum = rates.of(table.unpack(totals)), 0, 0
  for label = 1, labels do
    local own = rates.of(table.unpack(counts:row(label)))
    f1_sum, jaccard_sum = f1_sum + own.f1, jaccard_sum + own.jaccard
  end
  measures.hamming_loss = (totals[2] + totals[3]) / (rows * labels)
  measures.micro_f1, measures.macro_f1 = micro.f1, f1_sum / labels
  measures.micro_jaccard, measures.macro_jaccard = micro.jaccard, jaccard_sum / labels
  return measures
end

---@param name string
---@return fun(z: pacile.Rows, y: pacile.Rows): number
local function of_sets(name)
  return function(z, y)
    return measure_sets(z, y)[name]
  end
end

metrics.hamming_loss = of_sets "hamming_loss"
metrics.subset_accuracy = of_sets "subset_accuracy"
metrics.micro_f1 = of_sets "micro_f1"
metrics.macro_f1 = of_sets "macro_f1"
metrics.example_f1 = of_sets "example_f1"
metrics.micro_jaccard = of_sets "micro_jaccard"
metrics.macro_jaccard = of_sets "macro_jaccard"
metrics.example_jaccard = of_sets "example_jaccard"

---@param scores pacile.Rows
---@param answers pacile.Matrix
---@param precision_k integer?
---@param ndcg_k integer?
---@return table<string, number>
local function measure_rankings(scores, answers, precision_k, ndcg_k)
  local _, labels = answers:shape()
  return core.metrics.rankings(finite(scores, "the scores"), answers, precision_k or 1, ndcg_k or labels)
end

---The share of (true, false) pairs of labels in which the true one does not score higher; 0 with no such pair.
---@param scores pacile.Rows
---@param y pacile.Rows
---@return number
function metrics.ranking_loss(scores, y)
  return measure_rankings(scores, label_sets(y, "y")).ranking_loss
end

---The mean, over a row's true labels, of the share of true ones among those that score at least as high. A row with no
---label scores 1.
---@param scores pacile.Rows
---@param y pacile.Rows
---@return number
function metrics.average_precision(scores, y)
  return measure_rankings(scores, label_sets(y, "y")).average_precision
end

---The share of true labels among the top k. Ties are averaged over their orders.
---@param scores pacile.Rows
---@param y pacile.Rows
---@param settings { k: integer }
---@return number
function metrics.precision_at_k(scores, y, settings)
  local k = check.settings("pacile.metrics.precision_at_k", settings, { k = check.required(check.count) }).k
  return measure_rankings(scores, label_sets(y, "y"), k).precision_at_k
end

---The DCG over the best DCG, for relevances y of at least 0. Ties are averaged over their orders, and a row with no
---label scores 0.
---@param scores pacile.Rows
---@param y pacile.Rows relevances of at least 0
---@param settings? { k: integer? }
---@return number
function metrics.ndcg(scores, y, settings)
  local k = check.settings("pacile.metrics.ndcg", settings, { k = check.count }).k
  local relevances = finite(y, "y")
  if relevances:count_nonzero() > 0 and relevances:min() < 0 then
    check.fail("y holds %s, but a relevance must be at least 0", check.show(relevances:min()))
  end
  return measure_rankings(scores, relevances, nil, k).ndcg
end

---Every measure of the label sets by its function's name, and those of the scores when they are given. `k`, 1 by
---default, is for `precision_at_k` alone.
---@param z pacile.Rows
---@param y pacile.Rows
---@param settings? { scores: pacile.Rows?, k: integer? }
---@return table<string, number>
function metrics.summary(z, y, settings)
  local given = check.settings("pacile.metrics.summary", settings, { scores = check.matrix, k = check.count })
  if given.k and not given.scores then
    check.fail("pacile.metrics.summary: k has no use without scores")
  end
  local measures = measure_sets(z, y)
  return given.scores and check.merge(measures, measure_rankings(given.scores, label_sets(y, "y"), given.k)) or measures
end

---A report for each label.
---@param z pacile.Rows
---@param y pacile.Rows
---@param settings? { names: string[]?, scores: pacile.Rows? }
---@return pacile.LabelReport[]
function metrics.per_label(z, y, settings)
  local given =
    check.settings("pacile.metrics.per_label", settings, { names = check.list_of(check.string), scores = check.matrix })
  local answers = label_sets(y, "y")
  local counts = core.metrics.sets(label_sets(z, "z"), answers)
  local rows, labels = answers:shape()
  local scores = given.scores and finite(given.scores, "the scores")
  if given.names and #given.names ~= labels then
    check.fail("pacile.metrics.per_label: there are %d names for %d labels", #given.names, labels)
  elseif scores and (scores:shape() ~= rows or select(2, scores:shape()) ~= labels) then
    check.fail("pacile.metrics.per_label: the scores must be %d by %d, not %d by %d", rows, labels, scores:shape())
  end
  local function as_row(matrix, label)
    return matrix:select_columns({ label }):transpose()
  end
  local report = {}
  for label = 1, labels do
    local hits, false_positives, false_negatives = table.unpack(core.loss.row(counts, label))
    report[label] = rates.report(hits, false_positives, false_negatives, rows, given.names and given.names[label])
    if scores then
      report[label].average_precision = report[label].support == 0 and 0.0
        or measure_rankings(as_row(scores, label), as_row(answers, label)).average_precision
    end
  end
  return report
end

return metrics
