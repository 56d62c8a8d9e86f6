-- The mistakes that a model makes on some rows, shown as suits its kind of answers.
local charts = require "pacile.tools.report.charts"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local html = require "pacile.tools.report.html"
local layout = require "pacile.data.layout"
local map = require("pacile.math.batch").map
local metrics = require "pacile.evaluate.metrics"
local numbers = require "pacile.tools.report.numbers"
local ranked = require "pacile.tools.report.ranked"

local element, plain, percent = html.element, numbers.plain, numbers.percent

local MOST_IN_MATRIX, MOST_LISTED, MOST_PLOTTED, MOST_DOTS, BINS = 10, 12, 4, 400, 5

---Precision and recall, for those that are most often wrong if there are many.
---@param noun string
---@param reports table[] of labels or of spans
---@return pacile.Html
local function rates(noun, reports)
  local shown = #reports <= MOST_LISTED and reports or ranked(reports, MOST_LISTED, function(report)
    return report.support * (1 - report.f1)
  end)
  return {
    element("p.lead", { "Recall is the share of true cases that the model finds. Precision is the share that are true, "
      .. "of those that it gives.",
      shown ~= reports and (" Of %s, these have the most mistakes."):format(plain(#reports)) }),
    html.table({ noun, "True cases", "Recall", "Precision" }, map(shown, function(report)
      local given = report.predicted or report.true_positives + report.false_positives
      return { report.name, plain(report.support), report.support > 0 and percent(report.recall) or "–",
        given > 0 and percent(report.precision) or "–" }
    end)),
  }
end

---@param names string[]
---@param counts table<integer, table<integer, integer>> by the true answer, and then by the model's
---@param unit string what is counted
---@return pacile.Html
local function commonest_confusions(names, counts, unit)
  local list = {}
  for _, truth in ipairs(check.sorted_keys(counts)) do
    for _, said in ipairs(check.sorted_keys(counts[truth])) do
      list[#list + 1] = said ~= truth and { names[truth], names[said], count = counts[truth][said] } or nil
    end
  end
  return #list > 0 and { element("h3", "The commonest mistakes"), html.table({ "True answer", "The model's", unit },
    map(ranked(list, MOST_LISTED, function(entry)
      return entry.count
    end), function(entry)
      return { entry[1], entry[2], plain(entry.count) }
    end), "words") }
end

---@param names string[]
---@param counts table<integer, table<integer, integer>>
---@param reports pacile.LabelReport[]
---@return pacile.Html
local function confusion_matrix(names, counts, reports)
  return {
    element("p.lead", "Each line is a true class, and each column is what the model said. Blue is right."),
    html.table({ "True class", table.unpack(names) }, map(names, function(name, truth)
      return { name, table.unpack(map(names, function(_, said)
        local count = counts[truth] and counts[truth][said] or 0
        local shade = math.ceil(40 * math.sqrt(count / math.max(1, reports[truth].support)))
        local color = said == truth and "11 95 165" or "213 94 0"
        return { plain(count), { style = ("background: rgb(%s / %d%%)"):format(color, shade) } }
      end)) }
    end), "matrix"),
  }
end

---@param counts table<any, table<any, integer>>
---@param truth any
---@param said any
local function count(counts, truth, said)
  counts[truth] = counts[truth] or {}
  counts[truth][said] = (counts[truth][said] or 0) + 1
end

---@type table<string, fun(rows: pacile.ReportRows): pacile.Html>
local BY_KIND = {}

function BY_KIND.class(rows)
  local names, truth = layout.class_names(rows.state.schema) or {}, rows.data.y:column(1)
  for class = #names + 1, rows.loss.dimension do
    names[class] = tostring(class)
  end
  for row in next, dataset.unseen(rows.data) or {} do
    truth[row], names[rows.loss.dimension + 1] = rows.loss.dimension + 1, "(not known to the model)"
  end
  local counts, reports = {}, metrics.per_class(rows.outputs, truth, { names = names })
  for row, said in ipairs(rows.outputs:column(1)) do
    count(counts, math.tointeger(truth[row]), math.tointeger(said))
  end
  return { #names <= MOST_IN_MATRIX and confusion_matrix(names, counts, reports), rates("Class", reports),
    #names > MOST_IN_MATRIX and commonest_confusions(names, counts, "Rows") }
end

function BY_KIND.labels(rows)
  return rates("Label", metrics.per_label(rows.outputs, rows.data.y, { names = layout.label_names(rows.state.schema) }))
end

function BY_KIND.sequence(rows)
  local names, counts, spans = {}, {}, metrics.spans(rows.outputs, rows.data.y)
  for row, tags in ipairs(rows.data.y) do
    for place, tag in ipairs(tags) do
      local said = rows.outputs[row][place]
      names[tag], names[said] = tag, said
      count(counts, tag, said)
    end
  end
  return { element("p", ("Of %s tokens, %s have the right tag."):format(plain(spans.tokens),
    percent(spans.token_accuracy))), #spans.types > 0 and rates("Type of span", spans.types),
    commonest_confusions(names, counts, "Tokens") }
end

function BY_KIND.quantity(rows)
  local lines, plots = {}, {}
  for column, name in ipairs(layout.label_names(rows.state.schema)) do
    local truth, said, sizes, sum = rows.data.y:column(column), rows.outputs:column(column), {}, 0
    local dots = { x = {}, y = {}, style = "dots", label = #truth > MOST_DOTS and "A sample of the rows" or "Rows" }
    for row, value in ipairs(truth) do
      sizes[row], sum = math.abs(said[row] - value), sum + said[row] - value
    end
    for index = 1, math.min(#truth, MOST_DOTS) do
      dots.x[index], dots.y[index] = truth[rows.shuffled[index]], said[rows.shuffled[index]]
    end
    table.sort(sizes)
    local ends = { math.min(table.unpack(dots.x)), math.max(table.unpack(dots.x)) }
    lines[column] = { name, plain(core.matrix.column(sizes):mean()), plain(sizes[math.ceil(0.9 * #sizes)]),
      plain(sizes[#sizes]), plain(sum / #sizes) }
    plots[column] = column <= MOST_PLOTTED and charts.plot({ title = "True " .. name, format = plain },
      { title = "Predicted " .. name, format = plain },
      { dots, { x = ends, y = ends, style = "reference", label = "No error" } })
  end
  return { element("p.lead", "These errors have no cap. A bias above zero means that predictions run high."),
    html.table({ "Quantity", "Mean error", "9 in 10 within", "Largest", "Bias" }, lines), plots }
end

---What can be said of any kind of answers: how the loss is spread over the rows.
---@param rows pacile.ReportRows
---@return pacile.Html
local function spread(rows)
  local low, width, bars = rows.loss.range[1], (rows.loss.range[2] - rows.loss.range[1]) / BINS, {}
  for bin = 0, BINS do
    bars[bin + 1] = { value = 0, least = math.huge,
      label = bin == 0 and ("%s, the best possible"):format(rows.format(low))
      or ("Over %s, up to %s"):format(rows.format(low + (bin - 1) * width), rows.format(low + bin * width)) }
  end
  for _, loss in ipairs(rows.losses) do
    local bar = bars[1 + math.max(0, math.min(BINS, math.ceil((loss - low) / width - 1e-9)))]
    bar.value, bar.least = bar.value + 1, math.min(bar.least, loss)
  end
  if bars[#bars].least == rows.loss.range[2] then
    bars[#bars].label = rows.format(rows.loss.range[2]) .. ", the worst possible"
  end
  local filled = {}
  for _, bar in ipairs(bars) do
    bar.text, filled[#filled + 1] = plain(bar.value), bar.value > 0 and bar or nil
  end
  return { element("p.lead", ("The number of rows, by their %s."):format(rows.loss.title)), charts.bars(filled) }
end

---@param rows pacile.ReportRows
---@return pacile.Html
return function(rows)
  -- Where each row's loss is given, there are no answers to compare.
  local show = rows.loss.name ~= "given" and BY_KIND[rows.loss.output] or spread
  return html.section("Its mistakes", show(rows), "measured")
end
