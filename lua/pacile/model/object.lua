-- Models. One never changes, so a certificate can only describe the predictor that it was made for.
local check = require "pacile.support.check"
local core = require "pacile.core"
local gaussian = require "pacile.math.gaussian"
local head = require "pacile.model.head"
local inputs = require "pacile.data.inputs"
local probes = require "pacile.model.probes"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local schema = require "pacile.data.schema"
local scorers = require "pacile.model.scorers"
local sealed = require "pacile.support.sealed"
local stages = require "pacile.model.stages"
local steps = require "pacile.features.steps"
local store = require "pacile.loss.store"

-- It defines the kinds of steps.
require "pacile.features"

local model = {}

---What a learner measured on rows that each prediction had not learnt from. It is not saved.
---@class pacile.HeldOut
---@field losses pacile.Matrix of each row or group
---@field scores? any of some of those rows, as the model's scorer gives them
---@field y? any their answers

---@class pacile.ModelParts
---@field schema pacile.Schema
---@field fill pacile.Matrix what a missing cell of each column becomes
---@field steps pacile.Step[]
---@field head pacile.Head
---@field rule? pacile.DecisionRule the loss's decoder when nil
---@field loss pacile.Loss
---@field loss_record table what a file keeps of the loss
---@field std? number the posterior's; its head is the weights alone
---@field report table
---@field certificate? pacile.Certificate
---@field fingerprint? pacile.Fingerprint of the rows that it learnt from
---@field probes? pacile.Matrix[] of the user's steps and kernels
---@field calibration? pacile.Matrix the weights of the map from scores to probabilities
---@field stages? pacile.Stage[] that `sample` picks among
---@field held_out? pacile.HeldOut
---@field plan? pacile.Plan how to fit it again from batches. It is not saved

---@class pacile.ModelState: pacile.ModelParts
---@field widths integer[] of raw rows, and after each step
---@field widest integer the most cells that a row takes on its way
---@field samplings integer the calls that drew for each row with no seed

---@class pacile.Model
---@field loss pacile.Loss the one that it decodes for
---@field weights pacile.Matrix W, read-only: a row for each coordinate of the embedding
---@field intercept pacile.Matrix one row, read-only
---@field posterior? pacile.Gaussian its distribution over weights, if it has one
---@field certificate? pacile.Certificate its certificate, if it has one
---@field report table what the learner chose and measured
---@field feature_names string[] as in its data set
---@field label_names string[] likewise
---@field class_names? string[] likewise
---@field tag_names? string[] the tags that it can give to a token
local Model = {}

local function from_schema(names)
  return function(state)
    return names(state.schema)
  end
end

---@param state pacile.ModelState
---@return pacile.Certificate?
function model.valid_certificate(state)
  local is_valid = state.certificate and not store.has_changed(state.loss, state.loss_record) and probes.match(state)
    and stages.are_unchanged(state.stages)
  return is_valid and state.certificate or nil
end

---@param state pacile.ModelParts
---@return pacile.Matrix
function model.full_weights(state)
  local weights, loss = head.full_weights(state.head), protocol.of(state.loss)
  return weights:shape() < loss.dimension and head.padded(weights:transpose(), loss):transpose() or weights
end

---@param state pacile.ModelParts
---@return pacile.Matrix
function model.full_intercept(state)
  return head.padded(head.full_intercept(state.head), protocol.of(state.loss))
end

local function describe(state)
  local kind = inputs.of(state.schema)
  local text = ("model for the %s, on %s"):format(protocol.of(state.loss).title,
    kind.of_row and kind.fields[1] or state.widths[1] .. " features")
  return text .. (model.valid_certificate(state) and ", certified" or ", not certified")
end

local class = sealed.class {
  name = "model",
  fields = { "loss", "report" },
  computed = {
    certificate = model.valid_certificate,
    weights = function(state)
      return not state.head.kind and core.matrix.freeze(model.full_weights(state)) or nil
    end,
    intercept = function(state)
      return not state.head.kind and core.matrix.freeze(model.full_intercept(state)) or nil
    end,
    posterior = function(state)
      return state.std and gaussian { mean = state.head.weights, std = state.std }
    end,
    feature_names = from_schema(schema.feature_names),
    label_names = from_schema(schema.label_names),
    class_names = from_schema(schema.class_names),
    tag_names = function(state)
      return state.head.tags and sealed.copy(state.head.tags)
    end,
  },
  methods = Model,
  describe = describe,
  advice = "model:with{...} makes a changed one, without the certificate",
}

local state_of = class.state

---@type fun(model: pacile.Model): pacile.ModelState
model.state = class.state
model.validator = class.validator

---They are added in pacile.model, and by the layers above it.
model.methods = Model

---Checks that the parts fit together, and takes ownership of their matrices.
---@param parts pacile.ModelParts
---@return pacile.Model
function model.new(parts)
  local state = check.merge(parts) --[[@as pacile.ModelState]]
  state.samplings = 0
  local width = schema.x_columns(state.schema)
  if not check.has_shape(state.fill, 1, width) then
    check.fail("the model needs a value to fill each of its %d columns", width)
  elseif state.std and (state.head.kind or state.head.basis or state.head.intercept or state.head.offset) then
    check.fail("a model with a posterior has no intercept: use features.bias")
  end
  core.matrix.check_cells(state.fill, "the row of column means")
  local loss, widths, widest = protocol.of(state.loss), steps.widths(state.steps, width,
    { width = width, schema = state.schema })
  local score_width = head.width(state.head, loss) or scorers.of(state.head).widest
  state.widths, state.widest = widths, math.max(widest, score_width or 1)
  scorers.of(state.head).validate(state.head, widths[#widths], loss, state.schema)
  rules.validate(state)
  state.probes = state.probes or probes.of(state)
  local object = class.new(state)
  schema.attach(object, state.schema)
  return object
end

---A copy of a model's parts, to change and make another of.
---@param given pacile.Model
---@return pacile.ModelParts
function model.parts(given)
  return check.merge(state_of(given))
end

---@param given pacile.Model
---@param attached pacile.Certificate
---@param learnt_from? pacile.Fingerprint in place of its own
---@return pacile.Model
function model.certified(given, attached, learnt_from)
  local parts = model.parts(given)
  parts.certificate, parts.fingerprint, parts.held_out = attached, learnt_from or parts.fingerprint, nil
  parts.plan = nil
  return model.new(parts)
end

return model
