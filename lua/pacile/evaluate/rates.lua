-- Precision, recall and the like, from counts.
local rates = {}

---With nothing to get wrong, the score is 1.
---@param part number
---@param whole number
---@return number
local function ratio(part, whole)
  return whole == 0 and 1.0 or part / whole
end

---@param hits number
---@param false_positives number
---@param false_negatives number
---@return table<string, number>
function rates.of(hits, false_positives, false_negatives)
  return {
    precision = ratio(hits, hits + false_positives),
    recall = ratio(hits, hits + false_negatives),
    f1 = ratio(2 * hits, 2 * hits + false_positives + false_negatives),
    jaccard = ratio(hits, hits + false_positives + false_negatives),
  }
end

---@class pacile.LabelReport
---@field name string? from `names`
---@field support integer the rows that have the label
---@field true_positives integer a count of rows
---@field false_positives integer likewise
---@field false_negatives integer likewise
---@field true_negatives integer likewise
---@field precision number it is 1 for a label that is never predicted
---@field recall number the share of its rows that are found
---@field f1 number their harmonic mean
---@field jaccard number TP/(TP + FP + FN)
---@field average_precision number? with `scores`: that of the rows ranked by this label's; 0 without support

---@param hits integer
---@param false_positives integer
---@param false_negatives integer
---@param rows integer
---@param name? string
---@return pacile.LabelReport
function rates.report(hits, false_positives, false_negatives, rows, name)
  local report = rates.of(hits, false_positives, false_negatives) --[[@as pacile.LabelReport]]
  report.name, report.support, report.true_positives = name, hits + false_negatives, hits
  report.false_positives, report.false_negatives = false_positives, false_negatives
  report.true_negatives = rows - report.support - false_positives
  return report
end

return rates
