-- Pictures of what a goal trades away, and of a monitor's evidence.
local abstain = require "pacile.model.rules.abstain"
local check = require "pacile.support.check"
local evidence = require "pacile.certify.evidence"
local gnuplot = require "pacile.tools.plot.gnuplot"
local goal = require "pacile.certify.goal"
local kinds = require "pacile.certify.goal.kinds"
local lines = require "pacile.tools.plot.lines"
local model = require "pacile.model"
local monitor = require "pacile.certify.monitor"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local sweep = require "pacile.certify.goal.sweep"

local plots = {}

local POINTS = 100

---@param what string
---@param path string
---@param settings? table
---@param defaults table for plot.lines
---@return table
local function settings_for(what, path, settings, defaults)
  check.value(what .. ": the path", path, gnuplot.PATH)
  return check.merge(defaults, check.settings(what, settings, gnuplot.VALIDATORS))
end

---Falling thresholds at equal steps in the order of the confidences.
---@param items pacile.Items
---@return number[]
local function thresholds_among(items)
  local sorted, list = sweep.confidences(items), {}
  table.sort(sorted)
  for step = POINTS, 0, -1 do
    local confidence = sorted[1 + (#sorted - 1) * step // POINTS]
    list[#list + 1] = confidence ~= list[#list] and confidence ~= -math.huge and confidence or nil
  end
  return list
end

---@param list number[]
---@return number[]
local function reversed(list)
  local result = {}
  for index, item in ipairs(list) do
    result[#list + 1 - index] = item
  end
  return result
end

---The certified level of a goal, with its measured cost.
---@param given pacile.Model
---@param name string
---@return { x: number[], y: number[], label: string, style: string }?
local function certified_point(given, name)
  local found = given.certificate and given.certificate.goal
  return found and found.name == name and { x = { found.supported }, y = { 1 - found.cost }, style = "points",
    label = "certified " .. name } or nil
end

---@param series? table
---@return table?
local function transposed(series)
  return series and check.merge(series, { x = series.y, y = series.x })
end

---Precision against recall at every threshold, on rows that the model did not learn from, and the certified point.
---@param path string
---@param given pacile.Model
---@param data pacile.Data
---@param settings? pacile.PlotSettings
---@return boolean? drawn
---@return string? problem
function plots.precision_recall(path, given, data, settings)
  local what = "plot.precision_recall"
  local shown = settings_for(what, path, settings, { x_label = "recall", y_label = "precision", x_range = { 0, 1 },
    y_range = { 0, 1.02 }, legend = "bottom left" })
  local state = model.parts(check.value(what .. ": the model", given, model.validator)) --[[@as pacile.ModelState]]
  local loss, aligned = protocol.of(state.loss), predict.examples(state, data)
  if not kinds.by_name.recall.suits(loss) then
    check.fail("%s needs a model of %s", what, kinds.by_name.recall.needs)
  end
  state.rule = check.merge { positive = state.rule and state.rule.positive
    or loss.output == "class" and goal.rarest_class(aligned.y, loss.dimension) or nil }
  local found, curve = kinds.items("recall", state, aligned), { x = {}, y = {}, label = "on these rows" }
  local thresholds = thresholds_among(found)
  if #thresholds == 0 then
    check.fail("%s: none of these rows is positive", what)
  end
  for index, own in ipairs(sweep.evidence(kinds.items("precision", state, aligned), thresholds, aligned.groups)) do
    curve.y[index] = 1 - own:mean()
  end
  for index, own in ipairs(sweep.evidence(found, reversed(thresholds), aligned.groups)) do
    curve.x[#thresholds + 1 - index] = 1 - own:mean()
  end
  return lines(path, { curve, certified_point(given, "recall") or transposed(certified_point(given, "precision")) },
    shown)
end

---The loss when answering against the share of rows answered, and the certified point.
---@param path string
---@param given pacile.Model
---@param data pacile.Data
---@param settings? pacile.PlotSettings
---@return boolean? drawn
---@return string? problem
function plots.abstention(path, given, data, settings)
  local what = "plot.abstention"
  local state = model.parts(check.value(what .. ": the model", given, model.validator)) --[[@as pacile.ModelState]]
  local loss, aligned = protocol.of(state.loss), predict.examples(state, data)
  local shown = settings_for(what, path, settings, { x_label = "share of rows answered",
    y_label = loss.title .. " when it answers", x_range = { 0, 1 }, legend = "top left" })
  local confidence = abstain.confidence_for(loss)
  if not (state.rule and state.rule.confidence) then
    state.rule = confidence and confidence ~= "spread" and { confidence = confidence }
      or check.fail("%s: a model for the %s needs the goal error, to tell how sure it is", what, loss.title)
  end
  local items, curve = kinds.items("error", state, aligned), { x = {}, y = {}, label = "on these rows" }
  local thresholds = thresholds_among(items)
  for index, own in ipairs(sweep.evidence(items, thresholds, aligned.groups)) do
    curve.x[index] = 1 - evidence.of((sweep.at(kinds.to_find(items), thresholds[index])), aligned.groups):mean()
    curve.y[index] = kinds.to_level("error", own:mean(), loss.range)
  end
  return lines(path, { curve, transposed(certified_point(given, "error")) }, shown)
end

---A monitor's evidence over its rows, and the level that raises the alarm.
---@param path string
---@param given pacile.Monitor
---@param settings? pacile.PlotSettings
---@return boolean? drawn
---@return string? problem
function plots.evidence(path, given, settings)
  local what = "plot.evidence"
  local shown = settings_for(what, path, settings, { x_label = "rows", y_label = "evidence against the certificate",
    log_y = true, legend = "below" })
  local watch = monitor.watch(check.value(what .. ": the monitor", given, monitor.validator))
  local curve = { x = { 0 }, y = { 1 }, label = "evidence" }
  for point, peak in ipairs(watch.peaks) do
    curve.x[point + 1], curve.y[point + 1] = math.min(watch.rows, point * watch.stride), peak
  end
  local alarm = { x = { 0, math.max(1, watch.rows) }, y = { 1 / watch.alpha, 1 / watch.alpha }, label = "alarm",
    style = "dashed" }
  return lines(path, { curve, alarm }, shown)
end

return plots
