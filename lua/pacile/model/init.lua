-- What a model can do.
local batch = require "pacile.math.batch"
local certificate = require "pacile.model.certificate"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local envelope = require "pacile.support.envelope"
local head = require "pacile.model.head"
local inputs = require "pacile.data.inputs"
local model = require "pacile.model.object"
local predict = require "pacile.model.predict"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local scorers = require "pacile.model.scorers"
local serving = require "pacile.model.serving"
local stages = require "pacile.model.stages"
local steps = require "pacile.features.steps"
local stochastic = require "pacile.model.stochastic"
local store = require "pacile.loss.store"

---@class pacile.Model
local Model = model.methods
local state_of = model.state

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
  local outputs, plain_batch = predict.outputs(state, predict.raw(state, x)), protocol.of(state.loss).plain_batch
  return plain_batch and plain_batch(outputs) or outputs
end

local GENERAL = {
  predict_one = function(self, row)
    return (serving.output(state_of(self), row))
  end,
  answer = function(self, row)
    local state = state_of(self)
    local output, warning = serving.output(state, row)
    if warning then
      return rules.of(state).in_words(state, output), warning
    end
    return (rules.of(state).in_words(state, output))
  end,
}

---It is kept in the model, where later calls find it without a trip through the metatable.
---@param self pacile.Model
---@param name "predict_one"|"answer"
---@return function
local function own_method(self, name)
  local state = state_of(self)
  rawset(self, name, rawget(self, name) or serving.method(state, self, GENERAL[name], name == "answer"))
  return self[name]
end

---One row's output as plain Lua values.
---@param row number[]|table<string, any>|pacile.Matrix the features in order, or keyed by their numbers or names
---@return any
function Model:predict_one(row)
  return own_method(self, "predict_one")(self, row)
end

---One row's output in the user's words: a class's name, a list of tag names, a number, or a tag for each token.
---If the row has a category that the model lacks, a second result says so.
---@param row any a list, a table by source column, a matrix of one row, a text, or a list of tokens
---@return any answer
---@return string? warning only if the row has a category that the model lacks
function Model:answer(row)
  return own_method(self, "answer")(self, row)
end

---The rows after the model's feature steps.
---@param x pacile.Rows|pacile.Data
---@return pacile.Matrix
function Model:transform(x)
  local state = state_of(self)
  local raw = predict.raw(state, x, true)
  local features = predict.features(state, raw)
  return rawequal(features, raw.x) and features:copy() or features
end

---The regression g(x) that the output is decoded from, a row each.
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
  require_linear(state, "model:label_scores")
  return predict.over_scores(state, predict.raw(state, x), function(scores)
    return loss.label_scores(scores)
  end)
end

---The probability of each class or label: a column for each, and a row for each row.
---@param x pacile.Rows|pacile.Data|string|table<string, any> rows, or one text or row by name
---@return pacile.Matrix|pacile.Matrix[] for sequences, a matrix for each, with a row for each token
function Model:probabilities(x)
  local state = state_of(self)
  local is_row = inputs.of(state.schema).is_row
  if is_row and is_row(x) then
    return Model.probabilities(self, { x --[[@as any]] })[1]
  end
  -- A row may have a column called x.
  local is_one = type(x) == "string" or type(x) == "table" and type(next(x)) == "string"
    and (not dataset.has_rows(x) or type(rawget(x, "x")) == "number" or type(rawget(x, "x")) == "string")
  return predict.over_scores(state, is_one and serving.raw(state, x) or predict.raw(state, x), function(scores)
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

---The mean loss of a predictor drawn from the posterior: exact for Hamming losses, and otherwise over 100 `draws`.
---@param data pacile.Data
---@param options? { draws?: integer, rng?: pacile.Rng, seed?: integer }
---@return number
function Model:gibbs_risk(data, options)
  return stochastic.risk(state_of(self), data, options)
end

---Draws predictors from the posterior, and lists each one's outputs for all the rows, or with `scores` its
---regression. They are never averaged (Remark 26). With `per_row`, each row gets a predictor of its own, and each
---call draws anew unless it has a `seed`.
---@param x pacile.Rows|pacile.Data
---@param options? { draws?: integer, rng?: pacile.Rng, seed?: integer, scores?: boolean, per_row?: boolean }
---@return any[]
function Model:sample(x, options)
  local state = state_of(self)
  local draws, plain_batch = stochastic.sample(state, x, options), protocol.of(state.loss).plain_batch
  for index, outputs in ipairs(draws) do
    draws[index] = plain_batch and plain_batch(outputs) or outputs
  end
  return draws
end

local CHANGES = { weights = check.matrix, intercept = check.matrix, loss = protocol.validator }

---A model with other weights, intercept or loss. It has no certificate.
---@param changes { weights?: pacile.Rows, intercept?: pacile.Rows, loss?: pacile.Loss }
---@return pacile.Model
function Model:with(changes)
  local state = model.parts(self)
  local given = check.settings("model:with", changes, CHANGES)
  if given.weights or given.intercept or not state.head.kind then
    require_linear(state_of(self), "model:with")
    local intercept = given.intercept or not state.std and model.full_intercept(state)
    state.head = {
      weights = (given.weights or model.full_weights(state)):to_dense(),
      intercept = intercept and intercept:to_dense() or nil,
    }
  end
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
    certificate = model.valid_certificate(state) and certificate.fields(state.certificate),
    fingerprint = state.fingerprint,
  })
end

---Writes the model at once: after any failure, an earlier file of that name is whole.
---@param path string
---@return boolean? saved
---@return string? problem
function Model:save(path)
  return envelope.save("model:save", path, Model.encode(self))
end

return model
