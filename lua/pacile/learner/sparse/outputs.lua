-- The coordinates of an embedding that are worth a model of their own: those that vary.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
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
---@field mapping pacile.OutputMapping
---@field head pacile.Head from predicted targets to scores
---@field losses pacile.RowLosses
---@field held_out fun(trial: pacile.LinearTrial?, rows: integer[]): pacile.HeldOut?

---The loss of each of those rows. It may overwrite `predicted`.
---@alias pacile.RowLosses fun(predicted: pacile.Matrix, rows: integer[], progress?: function): pacile.Matrix

---@param task pacile.Task
---@param coordinates pacile.Coordinates
---@param scores_of fun(predicted: pacile.Matrix): pacile.Matrix
---@return pacile.RowLosses
function outputs.losses(task, coordinates, scores_of)
  return function(predicted, rows, progress)
    local y, loss = batch.select(task.y, rows), task.loss
    return batch.in_blocks(#rows, head.width(coordinates, loss), function(first, last)
      return loss.values(loss.decode(scores_of(batch.slice(predicted, first, last))), batch.slice(y, first, last))
    end, progress)
  end
end

---The origin and the unit to measure one coordinate in.
---@alias pacile.Measure fun(column: pacile.Matrix): number, number

---@type pacile.Measure
function outputs.in_unit_range(column)
  local low, high = math.min(column:min(), 0), math.max(column:max(), 1)
  return low, high - low
end

---From the median, in quarters of the median distance from it.
---@type pacile.Measure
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

---Which columns vary, and their origins and units.
---@class pacile.OutputMapping
---@field columns integer[]
---@field origins? pacile.Matrix nil if they are all 0, and the units all 1
---@field units? pacile.Matrix
---@field back pacile.RidgeFit the affine map that gives all the columns back. Its weights are sparse

---@param mapping pacile.OutputMapping
---@param all pacile.Matrix
---@return pacile.Matrix
function outputs.mapped(mapping, all)
  local targets = #mapping.columns < select(2, all:shape()) and all:select_columns(mapping.columns) or all
  return mapping.origins and core.features.rescale(targets, mapping.origins, mapping.units) or targets
end

---@param all pacile.Matrix
---@param units_of? pacile.Measure
---@return pacile.OutputMapping
function outputs.varying(all, units_of)
  local means, spreads = core.features.summarize(all)
  local constants, varying, places = means:row(1), {}, {}
  for column, spread in ipairs(spreads:row(1)) do
    varying[#varying + 1] = spread > 0 and column or nil
  end
  local origins, units, moves = {}, {}, false
  local by_column = units_of and all:transpose() or all
  for place, column in ipairs(varying) do
    origins[place], units[place] = 0, 1
    if units_of then
      origins[place], units[place] = units_of(matrix.slice(by_column, column, column):transpose())
    end
    places[place], constants[column] = { [column] = units[place] }, origins[place]
    moves = moves or origins[place] ~= 0 or units[place] ~= 1
  end
  return {
    columns = varying,
    origins = moves and matrix.new { origins } or nil,
    units = moves and matrix.new { units } or nil,
    back = { weights = matrix.sparse(places, #constants):transpose(), intercept = matrix.new { constants } },
  }
end

---@param task pacile.Task
---@param coordinates pacile.Coordinates
---@param units_of? pacile.Measure
---@return pacile.Outputs
function outputs.of(task, coordinates, units_of)
  local mapping = outputs.varying(coordinates.targets, units_of)
  local back = check.merge(mapping.back)
  local rows, columns = back.weights:shape()
  back.weights = rows * columns <= MOST_DENSE_CELLS and back.weights:to_dense() or back.weights
  local to_scores = head.new(back, coordinates)
  local function scores_of(predicted)
    return head.scores(to_scores, predicted)
  end
  return {
    targets = outputs.mapped(mapping, coordinates.targets),
    mapping = mapping,
    head = to_scores,
    losses = outputs.losses(task, coordinates, scores_of),
    held_out = function(trial, held)
      return trial and {
        losses = groups.means(trial.losses, batch.select(task.data.groups, held)),
        scores = scores_of(trial.predicted),
        y = batch.select(task.y, held),
      }
    end,
  }
end

return outputs
