-- Models. One never changes, so a certificate can only describe the predictor that it was made for.
local batch = require "pacile.math.batch"
local certificate = require "pacile.model.certificate"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local envelope = require "pacile.support.envelope"
local gaussian = require "pacile.math.gaussian"
local head = require "pacile.model.head"
local one_row = require "pacile.model.one_row"
local predict = require "pacile.model.predict"
local probabilities = require "pacile.model.probabilities"
local probes = require "pacile.model.probes"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local schema = require "pacile.data.schema"
local scorers = require "pacile.model.scorers"
local sealed = require "pacile.support.sealed"
local stages = require "pacile.model.stages"
local steps = require "pacile.features.steps"
local stochastic = require "pacile.model.stochastic"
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

---@class pacile.ModelState: pacile.ModelParts
---@field widths integer[] of raw rows, and after each step
---@field widest integer the most cells that a row takes on its way
---@field version? integer of its file, which an unchanged model keeps when saved again
---@field samplings integer the calls that drew for each row with no seed

---@class pacile.Model
---@field loss pacile.Loss
---@field weights pacile.Matrix W, read-only: a row for each coordinate of the embedding
---@field intercept pacile.Matrix one row, read-only
---@field posterior? pacile.Gaussian
---@field certificate? pacile.Certificate
---@field report table
---@field feature_names string[]
---@field label_names string[]
---@field class_names? string[]
---@field tag_names? string[] those that a chain can give to a token
local Model = {}

local function from_schema(names)
  return function(state)
    return names(state.schema)
  end
end

---@param state pacile.ModelState
---@return pacile.Certificate?
local function standing_certificate(state)
  local stands = state.certificate and not store.has_changed(state.loss, state.loss_record) and probes.match(state)
    and stages.are_unchanged(state.stages)
  return stands and state.certificate or nil
end

---@param state pacile.ModelParts
---@return pacile.Matrix
local function full_weights(state)
  local weights, loss = head.full_weights(state.head), protocol.of(state.loss)
  return weights:shape() < loss.dimension and head.padded(weights:transpose(), loss):transpose() or weights
end

---@param state pacile.ModelParts
---@return pacile.Matrix
local function full_intercept(state)
  return head.padded(head.full_intercept(state.head), protocol.of(state.loss))
end

local function describe(state)
  local text = ("model for the %s, on %d features"):format(protocol.of(state.loss).title, state.widths[1])
  return text .. (standing_certificate(state) and ", certified" or ", not certified")
end

local class = sealed.class {
  name = "model",
  fields = { "loss", "report" },
  computed = {
    certificate = standing_certificate,
    weights = function(state)
      return not state.head.kind and core.matrix.freeze(full_weights(state)) or nil
    end,
    intercept = function(state)
      return not state.head.kind and core.matrix.freeze(full_intercept(state)) or nil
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
model.rule = class.rule

---The layers above add theirs, such as `certify`.
model.methods = Model

---Checks that the parts fit together, and takes ownership of their matrices.
---@param parts pacile.ModelParts
---@param version? integer
---@return pacile.Model
function model.new(parts, version)
  local state = check.merge(parts) --[[@as pacile.ModelState]]
  state.version, state.samplings = version, 0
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
  scorers.of(state.head).seal(state.head, widths[#widths], loss, state.schema)
  if rules.of(state).seal then
    rules.of(state).seal(state.rule, state)
  end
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
  return model.new(parts)
end

---@param state pacile.ModelState
---@param what string
local function require_linear(state, what)
  if state.head.kind then
    check.fail("%s needs a model with a linear head, not a %s", what, state.head.kind)
  end
end

---The output for each row: a matrix, or a list for a loss on Lua values.
---@param x pacile.Rows|pacile.Data
---@return any
function Model:predict(x)
  local state = state_of(self)
  return predict.outputs(state, predict.raw(state, x))
end

local function predict_one(self, row)
  return (one_row.output(state_of(self), row))
end

---One row's output as plain Lua values.
---@param row number[]|table<string, any> a list of features, or a table keyed by their numbers or names
---@return any
function Model:predict_one(row)
  local state = state_of(self)
  local method = rawget(self, "predict_one") or one_row.fastest_method(state, self, predict_one)
  -- Later calls find it at once, without a trip through the metatable.
  rawset(self, "predict_one", method)
  return method(self, row)
end

---One row's output in the user's words: a class's name, a list of tag names, a number, or a tag for each token.
---@param row any a list, a table by source column, a text, or a list of tokens
---@return any answer
---@return string? warning only if the row has a category that the model lacks
function Model:answer(row)
  local state = state_of(self)
  local output, warning = one_row.output(state, row)
  if warning then
    return rules.of(state).in_words(state, output), warning
  end
  return (rules.of(state).in_words(state, output))
end

---The rows after the model's feature steps.
---@param x pacile.Rows|pacile.Data
---@return pacile.Matrix
function Model:transform(x)
  local state = state_of(self)
  local raw = predict.raw(state, x)
  local features = predict.features(state, raw)
  return rawequal(features, raw.x) and features:copy() or features
end

---g(x), a row each.
---@param x pacile.Rows|pacile.Data
---@return pacile.Matrix
function Model:scores(x)
  local state = state_of(self)
  require_linear(state, "model:scores")
  return predict.over_scores(state, predict.raw(state, x), function(scores)
    return head.padded(scores, protocol.of(state.loss))
  end)
end

---A score in [0, 1] for each label. They rank labels, but are not calibrated probabilities.
---@param x pacile.Rows|pacile.Data
---@return pacile.Matrix
function Model:label_scores(x)
  local state = state_of(self)
  local loss = protocol.of(state.loss)
  if not loss.label_scores then
    check.fail("a model for the %s has no label scores", loss.title)
  end
  return predict.over_scores(state, predict.raw(state, x), function(scores)
    return loss.label_scores(scores)
  end)
end

---The probability of each class or label: a column for each, and a row for each row.
---@param x pacile.Rows|pacile.Data|string|table<string, any> rows, or one text or row by name
---@return pacile.Matrix|pacile.Matrix[] for sequences, a matrix for each, with a row for each token
function Model:probabilities(x)
  local state = state_of(self)
  local is_one = type(x) == "string" or type(x) == "table" and type(next(x)) == "string" and not dataset.has_rows(x)
  return predict.over_scores(state, is_one and one_row.raw(state, x) or predict.raw(state, x), function(scores)
    return probabilities.of(state, scores)
  end)
end

---The mean loss of `predict`: over the groups, if the rows have any.
---@param data pacile.Data
---@return number
function Model:risk(data)
  local state = state_of(self)
  return predict.losses(state, (predict.examples(state, data))):mean()
end

---The mean of ‖φ(y) − g(x)‖² (Eq. 8), or with `gibbs` its expectation under the posterior (Prop. 12).
---@param data pacile.Data
---@param options? { gibbs?: boolean }
---@return number
function Model:surrogate_risk(data, options)
  local state = state_of(self)
  local settings = check.settings("surrogate_risk", options, { gibbs = check.boolean })
  local std = settings.gibbs and stochastic.posterior(state, "surrogate_risk with gibbs").std or 0
  local loss = protocol.of(state.loss)
  require_linear(state, "surrogate_risk")
  local aligned, raw = predict.examples(state, data)
  return predict.over_features(state, raw, function(features, first, last)
    local targets = loss.embed(batch.slice(aligned.y, first, last))
    local residuals = head.padded(head.scorer.scores(state.head, features, raw), loss):add_scaled(targets, -1)
    return core.matrix.new { { residuals:norm() ^ 2 + loss.dimension * (std * features:norm()) ^ 2 } }
  end):sum() / aligned:size()
end

---The mean loss of a predictor drawn from the posterior: exact for Hamming losses, and sampled otherwise.
---@param data pacile.Data
---@param options? { draws?: integer, rng?: pacile.Rng, seed?: integer }
---@return number
function Model:gibbs_risk(data, options)
  return stochastic.risk(state_of(self), data, options)
end

---Draws predictors from the posterior, and lists each one's outputs for all the rows, or with `scores` its
---regression. They are never averaged (Remark 26). With `per_row`, each row gets a predictor of its own.
---@param x pacile.Rows|pacile.Data
---@param options? { draws?: integer, rng?: pacile.Rng, seed?: integer, scores?: boolean, per_row?: boolean }
---@return any[]
function Model:sample(x, options)
  return stochastic.sample(state_of(self), x, options)
end

local CHANGES = { weights = check.matrix, intercept = check.matrix, loss = protocol.rule }

---A model with other weights, intercept or loss. It has no certificate.
---@param changes { weights?: pacile.Rows, intercept?: pacile.Rows, loss?: pacile.Loss }
---@return pacile.Model
function Model:with(changes)
  local state = model.parts(self)
  require_linear(state_of(self), "model:with")
  local given = check.settings("model:with", changes, CHANGES)
  local intercept = given.intercept or not state.std and full_intercept(state)
  state.head = {
    weights = (given.weights or full_weights(state)):to_dense(),
    intercept = intercept and intercept:to_dense() or nil,
  }
  if given.loss then
    if protocol.of(given.loss).adapt then
      check.fail("model:with: that loss has to see training answers first, so fit a model with it instead")
    end
    state.loss, state.loss_record = given.loss, store.describe(given.loss)
  end
  state.certificate, state.rule, state.calibration, state.held_out, state.probes = nil, nil, nil, nil, nil
  state.stages = nil
  return model.new(state)
end

---The model as JSON text. The same model always gives the same bytes.
---@return string
function Model:encode()
  local state = state_of(self)
  local stored_head = scorers.of(state.head).store
  return envelope.encode("model", {
    schema = state.schema,
    fill = state.fill,
    steps = steps.store(state.steps),
    head = stored_head and stored_head(state.head) or state.head,
    rule = state.rule,
    calibration = state.calibration,
    probes = state.probes,
    loss = state.loss_record,
    std = state.std,
    stages = state.stages and stages.store(state.stages),
    report = state.report,
    certificate = standing_certificate(state) and certificate.fields(state.certificate),
    fingerprint = state.fingerprint,
  }, state.version)
end

---Writes the model at once: after any failure, an earlier file of that name is whole.
---@param path string
---@return boolean? saved
---@return string? problem
function Model:save(path)
  return envelope.save("model:save", path, Model.encode(self))
end

return model
