-- The coordinates of an embedding that are worth a model of their own: those that vary.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local groups = require "pacile.data.groups"
local head = require "pacile.model.head"

local matrix = core.matrix

local outputs = {}

-- A head with more cells than this is stored sparse.
local MOST_DENSE_CELLS = 1 << 12
local SAMPLED_ROWS = 10000

---The step for a model whose targets never vary.
outputs.NO_COLUMNS = { kind = "select", columns = {}, sparse = false }

---@class pacile.Outputs
---@field targets pacile.Matrix
---@field head pacile.Head from predicted targets to scores
---@field losses pacile.RowLosses
---@field held_out fun(trial: pacile.LinearTrial?, rows: integer[]): pacile.HeldOut?

---@param y any a matrix or a list
---@param rows integer[]
---@return any
function outputs.pick(y, rows)
  if matrix.is_matrix(y) then
    return y:select_rows(rows)
  end
  local chosen = {}
  for place, row in ipairs(rows) do
    chosen[place] = y[row]
  end
  return chosen
end

---The loss of each of those rows. It may overwrite `predicted`.
---@alias pacile.RowLosses fun(predicted: pacile.Matrix, rows: integer[], progress?: function): pacile.Matrix

---@param task pacile.Task
---@param coordinates pacile.Coordinates
---@param scores_of fun(predicted: pacile.Matrix): pacile.Matrix
---@return pacile.RowLosses
function outputs.losses(task, coordinates, scores_of)
  return function(predicted, rows, progress)
    local y, loss = outputs.pick(task.y, rows), task.loss
    return batch.in_blocks(#rows, head.width(coordinates, loss), function(first, last)
      return loss.values(loss.decode(scores_of(batch.slice(predicted, first, last))), batch.slice(y, first, last))
    end, progress)
  end
end

---The origin and the unit to measure one coordinate in.
---@alias pacile.Units fun(column: pacile.Matrix): number, number

---@type pacile.Units
function outputs.in_unit_range(column)
  local low, high = math.min(column:min(), 0), math.max(column:max(), 1)
  return low, high - low
end

---From the median, in quarters of the median distance from it.
---@type pacile.Units
function outputs.in_small_errors(column)
  local rows, values, distances = column:shape(), {}, {}
  for row = 1, rows, 1 + rows // SAMPLED_ROWS do
    values[#values + 1] = column:get(row, 1)
  end
  table.sort(values)
  local median = values[#values // 2 + 1]
  for _, value in ipairs(values) do
    distances[#distances + 1] = value ~= median and math.abs(value - median) or nil
  end
  table.sort(distances)
  local range = column:max() - column:min()
  return median, math.max(distances[#distances // 2 + 1] or range, 1e-30 * range) / 4
end

---The columns that vary, in their units, and the affine map that gives all the columns back.
---@param all pacile.Matrix
---@param units_of? pacile.Units
---@return pacile.Matrix targets
---@return pacile.RidgeFit back its weights are sparse
function outputs.varying(all, units_of)
  local means, spreads = core.features.summarize(all)
  local constants, varying, places = means:row(1), {}, {}
  for column, spread in ipairs(spreads:row(1)) do
    varying[#varying + 1] = spread > 0 and column or nil
  end
  local targets = #varying < #constants and all:select_columns(varying) or all
  local origins, units, moves = {}, {}, false
  local by_column = units_of and targets:transpose() or targets
  for place, column in ipairs(varying) do
    origins[place], units[place] = 0, 1
    if units_of then
      origins[place], units[place] = units_of(matrix.slice(by_column, place, place):transpose())
    end
    places[place], constants[column] = { [column] = units[place] }, origins[place]
    moves = moves or origins[place] ~= 0 or units[place] ~= 1
  end
  return moves and core.features.rescale(targets, matrix.new { origins }, matrix.new { units }) or targets,
    { weights = matrix.sparse(places, #constants):transpose(), intercept = matrix.new { constants } }
end

---@param task pacile.Task
---@param coordinates pacile.Coordinates
---@param units_of? pacile.Units
---@return pacile.Outputs
function outputs.of(task, coordinates, units_of)
  local targets, back = outputs.varying(coordinates.targets, units_of)
  local rows, columns = back.weights:shape()
  back.weights = rows * columns <= MOST_DENSE_CELLS and back.weights:to_dense() or back.weights
  local to_scores = head.new(back, coordinates)
  local function scores_of(predicted)
    return head.scores(to_scores, predicted)
  end
  return {
    targets = targets,
    head = to_scores,
    losses = outputs.losses(task, coordinates, scores_of),
    held_out = function(trial, held)
      return trial and {
        losses = groups.means(trial.losses, task.data.groups and outputs.pick(task.data.groups, held)),
        scores = scores_of(trial.predicted),
        y = outputs.pick(task.y, held),
      }
    end,
  }
end

return outputs
