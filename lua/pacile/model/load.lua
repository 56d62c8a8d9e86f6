-- Saved models, back from text. A file is only ever data: nothing in it is run.
local certificate = require "pacile.model.certificate"
local check = require "pacile.support.check"
local envelope = require "pacile.support.envelope"
local fingerprint = require "pacile.model.fingerprint"
local head = require "pacile.model.head"
local limits = require "pacile.read.limits"
local model = require "pacile.model"
local protocol = require "pacile.loss.protocol"
local schema = require "pacile.data.schema"
local steps = require "pacile.features.steps"
local store = require "pacile.loss.store"

local load = {}

---Takes a schema from a saved file.
load.saved_schema = check.required(check.rule("a table", check.table.accepts, function(value)
  local valid, problem = schema.validate(value)
  return valid and value or check.fail("%s", problem)
end))

---A few bytes could claim billions of labels, to be given a name each. Some slack is needed: under F1 or a user's
---loss, a label that was never seen takes no room in the file.
---@param columns pacile.Schema
---@param text string
function load.check_outputs(columns, text)
  if columns.outputs > #text + limits.labels then
    check.fail("it claims %d labels, more than it can hold", columns.outputs)
  end
end

load.options = { loss = protocol.rule }

local CONTENT = {
  schema = load.saved_schema,
  fill = check.required(envelope.dense),
  steps = check.required(steps.saved),
  head = check.required(head.saved),
  loss = check.required(check.table),
  std = check.positive,
  report = check.required(check.table),
  certificate = certificate.saved,
  fingerprint = fingerprint.saved,
}

---@param text string
---@param options? { loss?: pacile.Loss } a user's own loss is not in the file, and must be handed back
---@return pacile.Model?
---@return string? problem
function load.decode(text, options)
  local given = check.settings("pacile.decode", options, load.options).loss
  return envelope.decode("model", check.value("the text", text, check.string), function(content, version)
    local parts = check.settings("the content", content, CONTENT)
    load.check_outputs(parts.schema, text)
    local loss, same = store.restore(parts.loss, given)
    if not loss then
      return nil, same --[[@as string]]
    elseif protocol.of(loss).adapt then
      check.fail("its loss has no embedding")
    elseif not same then
      parts.certificate = nil
    end
    parts.loss, parts.loss_record = loss, same and parts.loss or store.describe(loss)
    return model.new(parts, same and version or nil)
  end)
end

---@param path string
---@param options? { loss?: pacile.Loss }
---@return pacile.Model?
---@return string? problem
function load.file(path, options)
  check.settings("pacile.load", options, load.options)
  return envelope.load("pacile.load", path, load.decode, options)
end

return load
