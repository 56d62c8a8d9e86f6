-- Measures of predicted tags over all the tokens and spans of a corpus, as conlleval counts them.
local check = require "pacile.support.check"
local spans = require "pacile.data.spans"

---@class pacile.SpanCounts
---@field name? string the type
---@field support integer the true spans
---@field predicted integer the spans predicted
---@field right integer those of them that are true
---@field precision number the share of predicted spans that are true
---@field recall number the share of true spans that are predicted
---@field f1 number their harmonic mean

---@class pacile.SpanReport: pacile.SpanCounts
---@field tokens integer the number of tokens
---@field token_accuracy number the share with the right tag
---@field types pacile.SpanCounts[] the counts for each type of span

local SEQUENCES = check.list_of(check.list_of(check.string))

-- With nothing to count, conlleval says 0.
local function share(part, whole)
  return whole > 0 and part / whole or 0.0
end

local function with_rates(counts)
  counts.precision, counts.recall = share(counts.right, counts.predicted), share(counts.right, counts.support)
  counts.f1 = share(2 * counts.right, counts.predicted + counts.support)
  return counts
end

---@param sequences string[][]
---@return fun(tags: string[]): pacile.Span[]
local function strict_finder(sequences)
  local closed = false
  for _, tags in ipairs(sequences) do
    closed = closed or spans.are_closed(tags)
  end
  return function(tags)
    local kept = {}
    for _, span in ipairs(spans.of(tags)) do
      kept[#kept + 1] = spans.is_strict(span, tags, closed) and span or nil
    end
    return kept
  end
end

---Token accuracy, and span precision, recall and F1 over a corpus. With `strict`, a run of tags that breaks the scheme
---is no span.
---@param z string[][]
---@param y string[][]
---@param options? { strict?: boolean }
---@return pacile.SpanReport
return function(z, y, options)
  local settings = check.settings("pacile.metrics.spans", options, { strict = check.boolean })
  z, y = check.value("pacile.metrics.spans: z", z, SEQUENCES), check.value("pacile.metrics.spans: y", y, SEQUENCES)
  if #z ~= #y then
    check.fail("pacile.metrics.spans: there are %d predicted sequences for %d true ones", #z, #y)
  end
  local find = settings.strict and strict_finder(y) or spans.of
  local report, by_type, right_tags = { support = 0, predicted = 0, right = 0, tokens = 0, types = {} }, {}, 0
  local function count(field, list)
    for _, span in ipairs(list) do
      by_type[span.type] = by_type[span.type] or { name = span.type, support = 0, predicted = 0, right = 0 }
      by_type[span.type][field], report[field] = by_type[span.type][field] + 1, report[field] + 1
    end
    return list
  end
  for row, tags in ipairs(y) do
    if #z[row] ~= #tags then
      check.fail("pacile.metrics.spans: sequence %d has %d predicted tags for %d true ones", row, #z[row], #tags)
    end
    for place, tag in ipairs(tags) do
      right_tags = right_tags + (z[row][place] == tag and 1 or 0)
    end
    report.tokens = report.tokens + #tags
    count("right", spans.shared(count("predicted", find(z[row])), count("support", find(tags))))
  end
  for index, name in ipairs(check.sorted_keys(by_type)) do
    report.types[index] = with_rates(by_type[name])
  end
  report.token_accuracy = share(right_tags, report.tokens)
  return with_rates(report)
end
