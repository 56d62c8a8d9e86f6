-- Models. One never changes, so a certificate can only describe the predictor that it was made for.
local batch = require "pacile.math.batch"
local certificate = require "pacile.model.certificate"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local envelope = require "pacile.support.envelope"
local gaussian = require "pacile.math.gaussian"
local groups = require "pacile.data.groups"
local head = require "pacile.model.head"
local measure = require "pacile.certify.measure"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local schema = require "pacile.data.schema"
local sealed = require "pacile.support.sealed"
local steps = require "pacile.features.steps"
local stochastic = require "pacile.model.stochastic"
local store = require "pacile.loss.store"
local unlisted = require "pacile.loss.unlisted"

local model = {}

---@class pacile.ModelState
---@field schema pacile.Schema
---@field fill pacile.Matrix what a missing cell of each column becomes
---@field steps pacile.Step[]
---@field head pacile.Head
---@field loss pacile.Loss
---@field loss_record table what a file keeps of the loss
---@field std? number the posterior's; its head is the weights alone
---@field report table
---@field certificate? pacile.Certificate
---@field widths integer[] of raw rows, and after each step
---@field fingerprint? pacile.Fingerprint of the rows that it learnt from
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
local Model = {}

local function from_schema(names)
  return function(state)
    return names(state.schema)
  end
end

---@param state pacile.ModelState
---@return pacile.Certificate?
local function standing_certificate(state)
  return state.certificate and not store.has_changed(state.loss, state.loss_record) and state.certificate or nil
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
      return core.matrix.freeze(head.full_weights(state.head))
    end,
    intercept = function(state)
      return core.matrix.freeze(head.full_intercept(state.head))
    end,
    posterior = function(state)
      return state.std and gaussian { mean = state.head.weights, std = state.std }
    end,
    feature_names = from_schema(schema.feature_names),
    label_names = from_schema(schema.label_names),
    class_names = from_schema(schema.class_names),
  },
  methods = Model,
  describe = describe,
  advice = "model:with{...} makes a changed one, without the certificate",
}

local state_of = class.state

---@type fun(model: pacile.Model): pacile.ModelState
model.state = class.state
model.rule = class.rule

---Checks that the parts fit together, and takes ownership of their matrices.
---@param parts table a pacile.ModelState without its widths
---@param version? integer
---@return pacile.Model
function model.new(parts, version)
  local state = check.merge(parts)
  state.version, state.samplings = version, 0
  local width = schema.x_columns(state.schema)
  if not check.has_shape(state.fill, 1, width) then
    check.fail("the model needs a value to fill each of its %d columns", width)
  elseif state.std and (state.head.basis or state.head.intercept or state.head.offset) then
    check.fail("a model with a posterior has no intercept: use features.bias")
  end
  core.matrix.check_cells(state.fill, "the row of column means")
  state.widths = steps.widths(state.steps, width)
  head.seal(state.head, state.widths[#state.widths], protocol.of(state.loss).dimension)
  local object = class.new(state)
  schema.attach(object, state.schema)
  return object
end

---@param given pacile.Model
---@param attached pacile.Certificate
---@param learnt_from? pacile.Fingerprint in place of its own
---@return pacile.Model
function model.certified(given, attached, learnt_from)
  return model.new(check.merge(state_of(given), { certificate = attached, fingerprint = learnt_from }))
end

---The output for each row: a matrix, or a list for a loss on Lua values.
---@param x pacile.Rows|pacile.Data
---@return any
function Model:predict(x)
  local state = state_of(self)
  return predict.outputs(state, predict.inputs(state, x))
end

local function predict_one(self, row)
  return predict.one(state_of(self), row)
end

---One row's output as plain Lua values.
---@param row number[]|table<string, any> a list of features, or a table keyed by their names
---@return any
function Model:predict_one(row)
  local state = state_of(self)
  local method = rawget(self, "predict_one") or predict.fastest_method(state, self, predict_one)
  -- Later calls find it at once, without a trip through the metatable.
  rawset(self, "predict_one", method)
  return method(self, row)
end

---The rows after the model's feature steps.
---@param x pacile.Rows|pacile.Data
---@return pacile.Matrix
function Model:transform(x)
  local state = state_of(self)
  local inputs = predict.inputs(state, x)
  return #state.steps == 0 and inputs:copy() or steps.apply(state.steps, inputs)
end

---g(x), a row each.
---@param x pacile.Rows|pacile.Data
---@return pacile.Matrix
function Model:scores(x)
  local state = state_of(self)
  return predict.over_features(state, predict.inputs(state, x), function(features)
    return predict.scores(state, features)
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
  return predict.over_features(state, predict.inputs(state, x), function(features)
    return loss.label_scores(predict.scores(state, features))
  end)
end

---The mean loss of `predict`: over the groups, if the rows have any.
---@param data pacile.Data
---@return number
function Model:risk(data)
  local state = state_of(self)
  local x, y, aligned = predict.examples(state, data)
  local losses = unlisted.values(protocol.of(state.loss), predict.outputs(state, x), y, dataset.unlisted(aligned))
  return groups.means(losses, aligned.groups):mean()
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
  local x, y = predict.examples(state, data)
  return predict.over_features(state, x, function(features, first, last)
    local residuals = predict.scores(state, features):add_scaled(loss.embed(batch.slice(y, first, last)), -1)
    return core.matrix.new { { residuals:norm() ^ 2 + loss.dimension * (std * features:norm()) ^ 2 } }
  end):sum() / batch.count(x)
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

---Certifies `predict` on rows that played no part in making or choosing the model.
---@param data pacile.Data
---@param options? { delta?: number, per_label?: boolean, groups?: pacile.Groups|"duplicates" }
---@return pacile.Certificate certificate
---@return pacile.Model certified the same model, carrying that certificate
function Model:certify(data, options)
  local issued = measure.of_model(state_of(self), data, options)
  return issued, model.certified(self, issued)
end

local CHANGES = { weights = check.matrix, intercept = check.matrix, loss = protocol.rule }

---A model with other weights, intercept or loss. It has no certificate.
---@param changes { weights?: pacile.Rows, intercept?: pacile.Rows, loss?: pacile.Loss }
---@return pacile.Model
function Model:with(changes)
  local state = check.merge(state_of(self))
  local given = check.settings("model:with", changes, CHANGES)
  local intercept = given.intercept or not state.std and head.full_intercept(state.head)
  state.head = {
    weights = (given.weights or head.full_weights(state.head)):to_dense(),
    intercept = intercept and intercept:to_dense() or nil,
  }
  if given.loss then
    if protocol.of(given.loss).adapt then
      check.fail("model:with: that loss has to see training answers first, so fit a model with it instead")
    end
    state.loss, state.loss_record = given.loss, store.describe(given.loss)
  end
  state.certificate = nil
  return model.new(state)
end

---The model as JSON text. The same model always gives the same bytes.
---@return string
function Model:encode()
  local state = state_of(self)
  return envelope.encode("model", {
    schema = state.schema,
    fill = state.fill,
    steps = state.steps,
    head = state.head,
    loss = state.loss_record,
    std = state.std,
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
