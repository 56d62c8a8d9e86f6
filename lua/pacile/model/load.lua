-- Saved models, back from text. A file is only ever data: nothing in it is run.
local certificate = require "pacile.model.certificate"
local check = require "pacile.support.check"
local envelope = require "pacile.support.envelope"
local features = require "pacile.features"
local fingerprint = require "pacile.model.fingerprint"
local hooks = require "pacile.support.hooks"
local kernel = require "pacile.math.kernel"
local limits = require "pacile.read.limits"
local model = require "pacile.model"
local probabilities = require "pacile.model.probabilities"
local probes = require "pacile.model.probes"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local schema = require "pacile.data.schema"
local scorers = require "pacile.model.scorers"
local stages = require "pacile.model.stages"
local steps = require "pacile.features.steps"
local store = require "pacile.loss.store"

local load = {}

---Takes a schema from a saved file.
load.saved_schema = check.required(check.validator("a table", check.table.accepts, function(value)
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

load.options = { loss = protocol.validator }

---What the user wrote in Lua is not in the file, and must be handed back.
---@class pacile.LoadOptions
---@field loss? pacile.Loss your own loss
---@field features? pacile.FeatureStep[] your own steps
---@field token_features? pacile.TokenFeatures your own features of tokens
---@field kernel? pacile.Kernel|pacile.Kernel[] your own kernels

local MODEL_OPTIONS = check.merge(load.options, {
  features = features.validator,
  token_features = check.callback,
  kernel = check.either(kernel.validator, check.list_of(kernel.validator)),
})

---The functions of the user's steps and kernels, by name.
---@param settings { features?: pacile.FeatureStep[], kernel?: table, token_features?: function }
---@return table<string, function>
local function hooks_in(settings)
  local given, kernels = { token_features = settings.token_features }, settings.kernel or {}
  for _, feature in ipairs(settings.features or {}) do
    local name, call = features.hook_of(feature)
    given[name or false] = call
  end
  for _, own in ipairs(kernels.name and { kernels } or kernels) do
    given[own.hook or false] = own.call
  end
  return given
end

local CONTENT = {
  schema = load.saved_schema,
  fill = check.required(envelope.matrix),
  steps = check.required(steps.saved),
  head = check.required(scorers.saved),
  rule = rules.saved,
  calibration = probabilities.saved,
  probes = check.list_of(envelope.matrix),
  loss = check.required(check.table),
  std = check.positive,
  stages = stages.saved,
  report = check.required(check.table),
  certificate = certificate.saved,
  fingerprint = fingerprint.saved,
}

---A model from the text of `model:encode`.
---@param text string
---@param options? pacile.LoadOptions
---@return pacile.Model?
---@return string? problem
function load.decode(text, options)
  local given = check.settings("pacile.decode", options, MODEL_OPTIONS)
  return envelope.decode("model", check.value("the text", text, check.string), function(content)
    local missing = hooks.restore(content, hooks_in(given))
    if missing == "token_features" then
      return nil, "its token_features are in Lua and are not saved: pass them again, as { token_features = ... }"
    elseif missing then
      return nil, ("its step or kernel %s is written in Lua and is not saved: pass it again, as { features = { ... } } "
        .. "or { kernel = ... }"):format(check.show(missing))
    end
    local parts = check.settings("the content", content, CONTENT)
    load.check_outputs(parts.schema, text)
    local loss, same = store.restore(parts.loss, given.loss)
    if not loss then
      return nil, same --[[@as string]]
    elseif protocol.of(loss).adapt then
      check.fail("its loss has no embedding")
    elseif not same then
      parts.certificate, parts.calibration = nil, nil
    end
    parts.loss, parts.loss_record = loss, same and parts.loss or store.describe(loss)
    parts.stages = same and parts.stages or nil
    stages.restore(parts, function(stored)
      local earlier, problem = load.decode(stored, options)
      return earlier, earlier and model.state(earlier) or check.fail("in one of its stages, %s", problem)
    end)
    local loaded = model.new(parts)
    if not probes.match(model.state(loaded)) then
      parts.certificate, parts.probes = nil, nil
      return model.new(parts)
    end
    return loaded
  end)
end

---Takes lists of steps from `envelope.encode("steps", ...)`, by which they travel between the ranks of a job.
---@param text string
---@param options pacile.LoadOptions
---@return pacile.Step[][]?
---@return string? problem
function load.steps(text, options)
  return envelope.decode("steps", text, function(content)
    hooks.restore(content, hooks_in(check.settings("pacile.decode", options, MODEL_OPTIONS)))
    return check.value("the steps", content, check.list_of(steps.saved))
  end)
end

---A saved model to look at, but not to run: a loss that the user wrote in Lua gets a stand-in.
---@param path string
---@return pacile.Model?
---@return string? problem
function load.outline(path)
  return envelope.load("pacile.load", path, function(text)
    local content = envelope.decode("model", text, function(own)
      return own
    end)
    local stand_in = content and store.stand_in(content.loss)
    local loaded, problem = load.decode(text, { loss = stand_in })
    local issued = stand_in and content and content.certificate
    return loaded and issued and model.certified(loaded, certificate.new(issued)) or loaded, problem
  end)
end

---A saved model, or nil and a message if the file is damaged or from a newer version. It runs no code.
---@param path string
---@param options? pacile.LoadOptions
---@return pacile.Model?
---@return string? problem
function load.file(path, options)
  check.settings("pacile.load", options, MODEL_OPTIONS)
  return envelope.load("pacile.load", path, load.decode, options)
end

return load
