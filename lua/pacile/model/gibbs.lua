-- The Gibbs predictor: it draws V ~ N(W, s²I) and decodes V x. For one row, V x ~ N(W x, s²‖x‖² I), and a risk
-- depends on nothing more, so each row can have noise of its own.
local batch = require "pacile.math.batch"
local core = require "pacile.core"

local matrix = core.matrix

local gibbs = {}

---The ℓ × d matrix that takes scores to margins: label j is predicted when its margin is above zero.
---@param labelwise pacile.Labelwise
---@param unit? boolean scale the rows to norm 1, so that a margin has the same noise as a score
---@return pacile.Matrix
function gibbs.margin_map(labelwise, unit)
  local rows = {}
  for label, positive in ipairs(labelwise.false_positive) do
    local negative = labelwise.false_negative[label]
    local norm = unit and math.sqrt(positive ^ 2 + negative ^ 2) or 1
    rows[label] = { [2 * label] = positive / norm, [2 * label + 1] = -negative / norm }
  end
  return matrix.sparse(rows, 2 * #rows + 1)
end

---What each label of each row adds to the row's loss when it is wrong.
---@param labelwise pacile.Labelwise
---@param y pacile.Matrix
---@return pacile.Matrix
function gibbs.error_costs(labelwise, y)
  local when_absent, changes = {}, {}
  for label, weight in ipairs(labelwise.weights) do
    when_absent[label] = weight * labelwise.false_positive[label]
    changes[label] = { [label] = weight * labelwise.false_negative[label] - when_absent[label] }
  end
  return matrix.add_row(y * matrix.sparse(changes, #changes), matrix.new { when_absent })
end

---The exact chance that each label of each row is wrong.
---@param labelwise pacile.Labelwise
---@param posterior { mean: pacile.Matrix, std: number }
---@param features pacile.Matrix
---@param y pacile.Matrix
---@return pacile.Matrix
function gibbs.error_probabilities(labelwise, posterior, features, y)
  local margins = matrix.product(features, gibbs.margin_map(labelwise, true) * posterior.mean, "b")
  return (core.gibbs.error_probabilities(margins, features:row_norms() * posterior.std, y))
end

---Scores under a draw for each row.
---@param scores pacile.Matrix of the posterior's mean
---@param noise pacile.Matrix each row's standard deviation
---@param rng pacile.Rng
---@return pacile.Matrix
function gibbs.perturbed(scores, noise, rng)
  return matrix.scale_rows(rng:normal(scores:shape()), noise):add_scaled(scores)
end

---The loss of each row under `draws` independent draws: a column for each draw.
---@param loss { decode: function, values: function, dimension: integer }
---@param posterior { mean: pacile.Matrix, std: number }
---@param features pacile.Matrix
---@param y pacile.Answers
---@param draws integer
---@param rng pacile.Rng
---@param each_draw? fun(draw: integer)
---@return pacile.Matrix
function gibbs.sampled_losses(loss, posterior, features, y, draws, rng, each_draw)
  core.check_memory(8.0 * draws * features:shape(), "the sampled losses")
  return batch.in_blocks(features:shape(), loss.dimension, function(first, last)
    local rows, truth = batch.slice(features, first, last), batch.slice(y, first, last)
    local scores, noise, columns = matrix.product(rows, posterior.mean, "b"), rows:row_norms() * posterior.std, {}
    for draw = 1, draws do
      columns[draw] = loss.values(loss.decode(gibbs.perturbed(scores, noise, rng)), truth)
      if each_draw then
        each_draw(draw)
      end
    end
    return matrix.join(columns)
  end)
end

return gibbs
