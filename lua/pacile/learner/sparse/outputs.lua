-- The coordinates of an embedding that are worth a model of their own: those that vary.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local head = require "pacile.model.head"

local matrix = core.matrix

local outputs = {}

-- A head with more cells than this is stored sparse.
local MOST_DENSE_CELLS = 1 << 12

---@class pacile.Outputs
---@field targets pacile.Matrix
---@field head pacile.Head from predicted targets to scores
---@field losses fun(predicted: pacile.Matrix, rows: integer[]): pacile.Matrix
---@field held_out fun(trial: pacile.LinearTrial?, rows: integer[]): pacile.HeldOut?

---@param y pacile.Answers
---@param rows integer[]
---@return pacile.Answers
local function answers_of(y, rows)
  if matrix.is_matrix(y) then
    return y:select_rows(rows)
  end
  local chosen = {}
  for place, row in ipairs(rows) do
    chosen[place] = y[row]
  end
  return chosen
end

---@param task pacile.Task
---@param scores_of fun(predicted: pacile.Matrix): pacile.Matrix
---@return fun(predicted: pacile.Matrix, rows: integer[]): pacile.Matrix
function outputs.losses(task, scores_of)
  return function(predicted, rows)
    local y, loss = answers_of(task.y, rows), task.loss
    return batch.in_blocks(#rows, loss.dimension, function(first, last)
      return loss.values(loss.decode(scores_of(batch.slice(predicted, first, last))), batch.slice(y, first, last))
    end)
  end
end

---@param task pacile.Task
---@param as_chances? boolean moves targets that leave the range from 0 to 1 into it
---@return pacile.Outputs
function outputs.of(task, as_chances)
  local coordinates = head.coordinates(task.loss, task.y, true)
  local means, spreads = core.features.summarize(coordinates.targets)
  local constants, varying, places = means:row(1), {}, {}
  for column, spread in ipairs(spreads:row(1)) do
    varying[#varying + 1] = spread > 0 and column or nil
  end
  local targets = #varying < #constants and coordinates.targets:select_columns(varying) or coordinates.targets
  local low, span = 0, 1
  if as_chances and #varying > 0 and (targets:min() < 0 or targets:max() > 1) then
    low, span = targets:min(), targets:max() - targets:min()
    targets = (targets - low) / span
  end
  for place, column in ipairs(varying) do
    places[place], constants[column] = { [column] = span }, low
  end
  local weights = matrix.sparse(places, #constants):transpose()
  local to_scores = head.new({
    weights = #varying * #constants <= MOST_DENSE_CELLS and weights:to_dense() or weights,
    intercept = matrix.new { constants },
  }, coordinates)
  local function scores_of(predicted)
    return head.scores(to_scores, predicted)
  end
  return {
    targets = targets,
    head = to_scores,
    losses = outputs.losses(task, scores_of),
    held_out = function(trial, rows)
      return trial and { losses = trial.losses, scores = scores_of(trial.predicted), y = answers_of(task.y, rows) }
    end,
  }
end

return outputs
