-- pacile evaluate MODEL FILE
local at_most = require("pacile.model.certificate.wording").at_most
local check = require "pacile.support.check"
local console = require "pacile.command.console"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local fingerprint = require "pacile.model.fingerprint"
local input = require "pacile.command.input"
local json = require "pacile.support.json"
local load = require "pacile.model.load"
local metrics = require "pacile.evaluate.metrics"
local models = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local unlisted = require "pacile.loss.unlisted"

local LABEL_COLUMNS = { "support", "precision", "recall", "f1", "average_precision" }

-- The metrics that a tag counts against although the model lacks it. The others are means over the model's labels.
local OVER_ALL_TAGS = { "subset_accuracy", "example_f1", "example_jaccard", "micro_f1", "micro_jaccard" }

---@param outputs pacile.Matrix
---@param data pacile.Data
---@param scores? pacile.Matrix
---@return table<string, number>
local function summarize(outputs, data, scores)
  local summary, tags, width = metrics.summary(outputs, data.y, { scores = scores }), dataset.unlisted(data), 0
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

---@param model pacile.Model
---@param data pacile.Data
---@return string[]
local function warnings_for(model, data)
  local state = models.state(model)
  local aligned = predict.examples(state, data)
  local list = { fingerprint.overlap(state.fingerprint, aligned, digest.rows(aligned)) }
  list[#list + 1] = unlisted.warning(protocol.of(model.loss), dataset.unlisted(aligned))
  return list
end

---@param model pacile.Model
---@param data pacile.Data
---@param per_label boolean
---@return table
local function measure(model, data, per_label)
  local loss, certificate = protocol.of(model.loss), model.certificate
  local results = {
    loss = loss.name,
    rows = data:size(),
    risk = model:risk(data),
    gibbs_risk = model.posterior and model:gibbs_risk(data),
    bound = certificate and certificate.bound,
    predictor = certificate and certificate.predictor,
    warnings = warnings_for(model, data),
  }
  if loss.output == "labels" then
    local outputs, scores = model:predict(data), loss.label_scores and model:label_scores(data)
    results.metrics = summarize(outputs, data, scores)
    if per_label then
      results.labels = metrics.per_label(outputs, data.y, { names = model.label_names, scores = scores })
    end
  elseif per_label then
    console.stop("--per-label needs a model of label sets", 2)
  end
  return results
end

---@param results table
---@param title string
local function show(results, title)
  local rows = { { "rows", console.number(results.rows) }, { title, console.number(results.risk) } }
  if results.gibbs_risk then
    rows[#rows + 1] = { "the same, sampled predictor", console.number(results.gibbs_risk) }
  end
  if results.bound then
    rows[#rows + 1] = { ("certified bound (%s)"):format(results.predictor), at_most(results.bound) }
  end
  for _, name in ipairs(check.sorted_keys(results.metrics or {})) do
    rows[#rows + 1] = { name, console.number(results.metrics[name]) }
  end
  console.table(rows)
  if results.labels then
    rows = { { "label", table.unpack(LABEL_COLUMNS) } }
    for index, label in ipairs(results.labels) do
      rows[index + 1] = { label.name }
      for column, name in ipairs(LABEL_COLUMNS) do
        rows[index + 1][column + 1] = console.number(label[name])
      end
    end
    console.print("")
    console.table(rows)
  end
end

return {
  name = "evaluate",
  summary = "Measure a saved model on a data file with labels.",
  declare = function(command)
    command:argument("model", "a saved model")
    command:argument("file", "the data, or - for standard input")
    command:flag("--json", "print the results as JSON")
    command:flag("--per-label", "add a line for each label"):hidden_name("--per_label")
  end,
  run = function(arguments)
    local model = console.expect(load.file(arguments.model))
    local data = input.warn(input.read(arguments, model))
    if data.y == nil then
      console.stop(arguments.file .. " lacks the model's label columns, so there is nothing to measure against")
    end
    local results = measure(model, data, arguments.per_label)
    for _, warning in ipairs(results.warnings) do
      console.note("warning: " .. warning)
    end
    if arguments.json then
      return console.print(json.encode(results))
    end
    show(results, protocol.of(model.loss).title)
  end,
}
