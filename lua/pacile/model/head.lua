-- The linear part of a model: g(x) = (W x + b) · basis + offset.
-- The basis lets ridge regress on the few coordinates of an embedding that vary.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local operations = require "pacile.math.operations"

local matrix = core.matrix

local head = {}

---@class pacile.Head
---@field kind? string of another scorer, whose fields it then has
---@field predictor? table the user's own, in a head of the kind "given". It can't be saved
---@field weights pacile.Matrix
---@field intercept? pacile.Matrix
---@field basis? pacile.Matrix the identity when nil; it may give narrow scores
---@field offset? pacile.Matrix

---@class pacile.Coordinates
---@field targets pacile.Matrix
---@field basis? pacile.Matrix
---@field offset? pacile.Matrix

---What to regress on so that the result equals a regression on the whole embedding.
---@param loss pacile.LossDefinition
---@param y pacile.Answers
---@param intercept boolean without one, the constant offset has to be regressed too
---@return pacile.Coordinates
function head.coordinates(loss, y, intercept)
  local targets, basis, offset = loss.coordinates(y)
  if intercept or not offset then
    return { targets = targets, basis = basis, offset = offset }
  end
  local rows, width = targets:shape()
  return {
    targets = matrix.join { targets, matrix.zeros(rows, 1) + 1 },
    basis = matrix.stack { basis or matrix.identity(width):to_sparse(), offset },
  }
end

---What to regress on, with an intercept, where speed matters more than being exact.
---@param loss pacile.LossDefinition
---@param y pacile.Answers
---@return pacile.Coordinates
function head.compact_coordinates(loss, y)
  local targets, basis, offset = (loss.compact_coordinates or loss.coordinates)(y)
  return { targets = targets, basis = basis, offset = offset }
end

---The weighted mean of the embedded answers, made a block of rows at a time.
---@param loss pacile.LossDefinition
---@param y pacile.Answers
---@param weights pacile.Matrix one column
---@return pacile.Matrix
function head.mean_scores(loss, y, weights)
  local total, rows = matrix.zeros(1, loss.dimension), batch.count(y)
  local size = math.max(256, (1 << 20) // loss.dimension)
  for first = 1, rows, size do
    local last = math.min(first + size - 1, rows)
    local own = batch.slice(weights, first, last)
    local coordinates = head.coordinates(loss, batch.slice(y, first, last), true)
    total:add_scaled(head.expand(coordinates, matrix.product(own, coordinates.targets, "a") / own:sum()), own:sum())
  end
  return total:scale(1 / weights:sum())
end

---The columns of the scores: the loss's dimension, unless they are narrow.
---@param given pacile.Coordinates|pacile.Head
---@param loss pacile.LossDefinition
---@return integer
function head.width(given, loss)
  return loss.narrow_width and given.basis and select(2, given.basis:shape()) or loss.dimension
end

---Narrow scores, or a matrix of their width, with the zeros that they leave out.
---@param scores pacile.Matrix
---@param loss pacile.LossDefinition
---@return pacile.Matrix
function head.padded(scores, loss)
  local rows, width = scores:shape()
  return width < loss.dimension and matrix.join { scores, matrix.zeros(rows, loss.dimension - width) } or scores
end

---@param fit pacile.RidgeFit
---@param coordinates pacile.Coordinates
---@return pacile.Head
function head.new(fit, coordinates)
  return { weights = fit.weights, intercept = fit.intercept, basis = coordinates.basis, offset = coordinates.offset }
end

---Predicted targets as scores. Without a basis it works in place.
---@param coordinates pacile.Coordinates|pacile.Head
---@param targets pacile.Matrix
---@return pacile.Matrix
function head.expand(coordinates, targets)
  local scores = coordinates.basis and targets * coordinates.basis or targets
  return coordinates.offset and matrix.add_row(scores, coordinates.offset) or scores
end

---Each row's loss when predicted targets are decoded.
---@param loss pacile.LossDefinition
---@param coordinates pacile.Coordinates
---@param predicted pacile.Matrix for the first rows of y; it may be overwritten
---@param y pacile.Answers
---@param progress? pacile.ProgressFunction
---@return pacile.Matrix
function head.losses(loss, coordinates, predicted, y, progress)
  return batch.in_blocks(predicted:shape(), head.width(coordinates, loss), function(first, last)
    local scores = head.expand(coordinates, batch.slice(predicted, first, last))
    return loss.values(loss.decode(scores), batch.slice(y, first, last))
  end, progress)
end

---@param given pacile.Head
---@param features pacile.Matrix
---@return pacile.Matrix
function head.scores(given, features)
  local targets = matrix.product(features, given.weights, "b")
  return head.expand(given, given.intercept and matrix.add_row(targets, given.intercept) or targets)
end

---W, with a row for each coordinate of the embedding.
---@param given pacile.Head
---@return pacile.Matrix
function head.full_weights(given)
  return given.basis and matrix.product(given.basis, given.weights, "a") or given.weights
end

---g at zero features.
---@param given pacile.Head
---@return pacile.Matrix
function head.full_intercept(given)
  return head.expand(given, given.intercept and given.intercept:copy() or matrix.zeros(1, (given.weights:shape())))
end

---Raises unless the parts are finite and fit together, then makes them read-only.
---@param given pacile.Head
---@param width integer features after the steps
---@param loss pacile.LossDefinition
local function validate(given, width, loss)
  local dimension = loss.dimension or check.fail("the %s takes no linear model", loss.title)
  local narrow = head.width(given, loss)
  dimension = narrow < dimension and loss.narrow_width(narrow) or dimension
  local rank = given.basis and given.basis:shape() or dimension
  for _, shape in ipairs { { "basis", rank, dimension }, { "intercept", 1, rank }, { "offset", 1, dimension },
    { "weights", rank, width } } do
    local name, rows, columns = shape[1], shape[2], shape[3]
    local part = given[name]
    if part and not check.has_shape(part, rows, columns) then
      check.fail("the model's %s must have the shape %d x %d, not %d x %d", name, rows, columns, part:shape())
    elseif part then
      matrix.check_cells(part, "the model's " .. name .. " matrix")
      matrix.freeze(part)
    end
  end
end

---@type pacile.Scorer
head.scorer = {
  saved = {
    weights = check.required(envelope.matrix),
    intercept = envelope.dense,
    basis = envelope.matrix,
    offset = envelope.matrix,
  },
  validate = validate,
  scores = function(given, features)
    local scores = head.scores(given, features)
    matrix.check_cells(scores, "a row is too large for the model: the matrix of scores")
    return scores
  end,
  lower = function(given, features)
    local targets = operations.product(features, given.weights, given.intercept)
    return given.basis and operations.product(targets, given.basis:transpose(), given.offset)
      or operations.rescale(targets, given.offset and given.offset:to_dense():scale(-1))
  end,
  round = core.features.round_rows,
}

return head
