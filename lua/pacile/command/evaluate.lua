-- pacile evaluate MODEL FILE
local at_most = require("pacile.model.certificate.wording").at_most
local check = require "pacile.support.check"
local console = require "pacile.command.console"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local fingerprint = require "pacile.model.fingerprint"
local input = require "pacile.command.input"
local json = require "pacile.support.json"
local kinds = require "pacile.command.kinds"
local load = require "pacile.model.load"
local models = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local unlisted = require "pacile.loss.unlisted"

---@param model pacile.Model
---@param data pacile.Data
---@param per_label? boolean
---@return table
local function measure(model, data, per_label)
  local state, loss, certificate = models.state(model), protocol.of(model.loss), model.certificate
  local aligned, raw = predict.examples(state, data)
  local warnings = { fingerprint.overlap(state.fingerprint, aligned, digest.rows(aligned)) }
  warnings[#warnings + 1] = unlisted.warning(loss, dataset.unlisted(aligned))
  local more = kinds.of(model).measure
  local outputs = more and predict.outputs(state, raw, console.progress)
  local results = more and more { model = model, data = aligned, outputs = outputs, per_label = per_label } or {}
  results.loss, results.rows, results.warnings = loss.name, data:size(), warnings
  results.risk, results.gibbs_risk = model:risk(data), model.posterior and model:gibbs_risk(data)
  results.bound, results.predictor = certificate and certificate.bound, certificate and certificate.predictor
  return results
end

---@param model pacile.Model
---@param results table
local function show(model, results)
  local rows = { { "rows", results.rows }, { protocol.of(model.loss).title, results.risk } }
  if results.gibbs_risk then
    rows[#rows + 1] = { "the same, sampled predictor", results.gibbs_risk }
  end
  if results.bound then
    rows[#rows + 1] = { ("certified bound (%s)"):format(results.predictor), at_most(results.bound) }
  end
  for _, name in ipairs(check.sorted_keys(results.metrics or {})) do
    rows[#rows + 1] = { name, results.metrics[name] }
  end
  local tables = kinds.of(model).tables
  console.tables { rows, table.unpack(tables and tables(results) or {}) }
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
    if arguments.per_label and not results.labels then
      console.stop("--per-label needs a model of label sets", 2)
    end
    for _, warning in ipairs(results.warnings) do
      console.note("warning: " .. warning)
    end
    if arguments.json then
      return console.print(json.encode(results))
    end
    show(model, results)
  end,
}
