-- From raw rows to scores and outputs.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local gibbs = require "pacile.model.gibbs"
local head = require "pacile.model.head"
local protocol = require "pacile.loss.protocol"
local schema = require "pacile.data.schema"
local steps = require "pacile.features.steps"

local predict = {}

---@param x pacile.Matrix
---@param fill pacile.Matrix
---@return pacile.Matrix
function predict.filled(x, fill)
  return core.matrix.check_cells(x, "x", true) > 0 and core.features.fill_missing(x, fill) or x
end

---The rows of a matrix, a nested table or a data set, in the model's columns and with missing cells filled.
---@param state pacile.ModelState
---@param rows any
---@return pacile.Matrix
function predict.inputs(state, rows)
  local x
  if type(rows) == "table" and rawget(rows, "x") ~= nil then
    local data = dataset.from(rows, "the data")
    data.y = nil
    x = schema.align(state.schema, data).x
  else
    x = core.matrix.from(rows, "x")
  end
  local count, width = x:shape()
  if count == 0 then
    check.fail("x is empty: it has no rows")
  elseif width ~= state.widths[1] then
    check.fail("x has %d features, but the model takes %d", width, state.widths[1])
  end
  return predict.filled(schema.mark_missing(state.schema, x), state.fill)
end

---A data set's filled rows and checked answers, in the model's columns.
---@param state pacile.ModelState
---@param data any
---@return pacile.Matrix x
---@return any y
---@return pacile.Data aligned
function predict.examples(state, data)
  local loss = protocol.of(state.loss)
  local aligned = schema.align(state.schema, dataset.check(data, "the data"), loss.with_unlisted)
  loss.check(aligned.y)
  return predict.inputs(state, aligned.x), aligned.y, aligned
end

---Stacks the results of `each` over blocks of rows.
---@param state pacile.ModelState
---@param x pacile.Matrix from `inputs`
---@param each fun(features: pacile.Matrix, first: integer, last: integer): any
---@return any
function predict.over_features(state, x, each)
  local widest = protocol.of(state.loss).dimension
  for index = 2, #state.widths do
    widest = math.max(widest, state.widths[index])
  end
  return batch.in_blocks(x:shape(), widest, function(first, last)
    return each(steps.apply(state.steps, batch.slice(x, first, last)), first, last)
  end)
end

---@param state pacile.ModelState
---@param features pacile.Matrix
---@return pacile.Matrix
function predict.scores(state, features)
  local scores = head.scores(state.head, features)
  core.matrix.check_cells(scores, "a row is too large for the model: the matrix of scores")
  return scores
end

---Scores are snapped, so that rounding errors can't make a tied row's output depend on how it is computed.
---A Gibbs certificate's bound for the mean holds however ties fall, but needs the scores' exact signs.
---@param state pacile.ModelState
---@param x pacile.Matrix from `inputs`
---@return any
function predict.outputs(state, x)
  local decode = protocol.of(state.loss).decode
  local exact = state.certificate and state.certificate.predictor == "gibbs"
  return predict.over_features(state, x, function(features)
    local scores = predict.scores(state, features)
    return decode(exact and scores or core.features.snap(scores))
  end)
end

---For labels decided one by one after affine steps, a method in C that does it all in one call.
---@param state pacile.ModelState
---@param model pacile.Model
---@param general function the method for other models, and for the rows that C leaves alone
---@return function
function predict.fastest_method(state, model, general)
  local labelwise = protocol.of(state.loss).labelwise
  if not labelwise or state.schema.missing_numbers then
    return general
  end
  local weights = steps.pull_back(state.steps, head.full_weights(state.head), state.widths[1])
  if not weights then
    return general
  end
  -- Subtract before multiplying wherever the steps do, so that a large mean costs no digits.
  local origin = core.matrix.zeros(1, state.widths[1])
  for _, step in ipairs(state.steps) do
    origin = step.shift and state.fill or origin
  end
  local at_origin = head.scores(state.head, steps.apply(state.steps, origin))
  local to_margins = gibbs.margin_map(labelwise, true)
  local intercept = core.matrix.product(at_origin, to_margins, "b")
  return core.row_predictor.new(to_margins * weights, intercept, origin, at_origin:norm(), weights:norm(), model,
    general)
end

---@param state pacile.ModelState
---@param row any a list of numbers, or a table keyed by feature name
---@return any
function predict.one(state, row)
  check.value("the row", row, check.table)
  if type(next(row)) ~= "number" then
    row = schema.encode_row(state.schema, row)
  end
  return protocol.of(state.loss).plain(predict.outputs(state, predict.inputs(state, { row })), 1)
end

return predict
