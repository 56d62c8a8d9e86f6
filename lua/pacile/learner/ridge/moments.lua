-- The sums of products that a ridge fit needs. Rows are measured from an origin, which keeps the digits of a
-- column whose mean dwarfs its spread.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local report_progress = require "pacile.support.progress"
local steps = require "pacile.features.steps"

local linear, matrix = core.linear, core.matrix

local moments = {}

---With u = x − origin, and sums over the rows:
---@class pacile.Moments
---@field count integer
---@field origin pacile.Matrix
---@field sums pacile.Matrix Σ u
---@field gram pacile.Matrix Σ u uᵀ, its lower triangle
---@field cross pacile.Matrix Σ t uᵀ
---@field target_sums pacile.Matrix Σ t

-- Multiplications between two reports of progress: a fraction of a second.
local CHUNK_WORK = 2 ^ 33
-- Sparse rows are visited in no order, so a chunk of them should fit in the cache.
local SPARSE_CHUNK_ROWS = 8192
-- A block of features has about this many cells. Each pays for a pass over `cross`, so more outputs get more rows.
local BLOCK_CELLS, MOST_BLOCK_ROWS = 1 << 19, 2048

---Of no rows yet.
---@param origin pacile.Matrix
---@param outputs integer
---@return pacile.Moments
function moments.new(origin, outputs)
  local _, width = origin:shape()
  return {
    count = 0,
    origin = origin,
    sums = matrix.zeros(1, width),
    gram = matrix.zeros(width, width),
    cross = matrix.zeros(outputs, width),
    target_sums = matrix.zeros(1, outputs),
  }
end

---Adds rows, in place. Sparse targets are never made dense, so there may be thousands of outputs.
---@param given pacile.Moments
---@param x pacile.Matrix
---@param targets pacile.Matrix
---@param progress? pacile.ProgressFunction
---@return pacile.Moments
function moments.add(given, x, targets, progress)
  local rows, width = x:shape()
  local dense = targets:is_sparse() and matrix.zeros(rows, 0) or targets
  local _, outputs = dense:shape()
  -- The last row of `cross` gets the sums of the columns.
  local cross, target_sums = matrix.zeros(outputs + 1, width), matrix.zeros(1, outputs)
  local row_work = (width + 1.0) * (width + outputs + 1)
  local chunk = x:is_sparse() and SPARSE_CHUNK_ROWS or math.max(256, math.floor(CHUNK_WORK / row_work))
  for first = 1, rows, chunk do
    report_progress(progress, "summing rows", first - 1, rows)
    linear.accumulate(given.gram, cross, target_sums, x, dense, given.origin, first, math.min(first + chunk - 1, rows))
  end
  given.sums:add_scaled(matrix.slice(cross, outputs + 1, outputs + 1))
  if targets:is_sparse() then
    target_sums = targets:column_sums()
    linear.add_outer(given.cross:add_scaled(matrix.product(targets, x, "a")), target_sums, given.origin, -1)
  else
    given.cross:add_scaled(matrix.slice(cross, 1, outputs))
  end
  given.count, given.target_sums = given.count + rows, given.target_sums:add_scaled(target_sums)
  return given
end

---Adds the features of some rows, which are made a block at a time.
---@param given? pacile.Moments by default, new ones about zero
---@param features pacile.Step[]
---@param source { x: pacile.Matrix, targets: pacile.Matrix, progress?: pacile.ProgressFunction }
---@param rows? integer[] all by default
---@return pacile.Moments
function moments.add_features(given, features, source, rows)
  local widths, widest = steps.widths(features, select(2, source.x:shape()), {} --[[@as any]])
  local count, outputs = source.targets:shape()
  given, count = given or moments.new(matrix.zeros(1, widths[#widths]), outputs), rows and #rows or count
  local size = math.max(256, math.min(outputs, MOST_BLOCK_ROWS), BLOCK_CELLS // math.max(widest, outputs))
  for first = 1, count, size do
    report_progress(source.progress, "summing rows", first - 1, count)
    local last = math.min(first + size - 1, count)
    local block = rows and batch.slice(rows, first, last) or batch.range(first, last)
    moments.add(given, steps.apply(features, source.x:select_rows(block)), source.targets:select_rows(block))
  end
  return given
end

---@param x pacile.Matrix
---@param targets pacile.Matrix
---@param origin pacile.Matrix
---@param progress? pacile.ProgressFunction
---@return pacile.Moments
function moments.of(x, targets, origin, progress)
  return moments.add(moments.new(origin, (select(2, targets:shape()))), x, targets, progress)
end

---The same rows' moments about origin − step, where each u becomes u + step. It reuses gram and cross.
---@param given pacile.Moments
---@param step pacile.Matrix
---@return pacile.Moments
local function move(given, step)
  local halfway = given.sums + step * (given.count / 2)
  linear.add_outer(linear.add_outer(given.gram, halfway, step, 1), step, halfway, 1)
  return {
    count = given.count,
    origin = given.origin - step,
    sums = given.sums + step * given.count,
    gram = given.gram,
    cross = linear.add_outer(given.cross, given.target_sums, step, 1),
    target_sums = given.target_sums,
  }
end

---Moves the origin to the mean. It reuses gram and cross.
---@param given pacile.Moments
---@return pacile.Moments
function moments.center(given)
  return move(given, given.sums / -given.count)
end

---Moves the origin to zero. It reuses gram and cross.
---@param given pacile.Moments
---@return pacile.Moments
function moments.uncenter(given)
  return given.origin:count_nonzero() == 0 and given or move(given, given.origin)
end

---@param given pacile.Moments
---@return pacile.Moments
function moments.copy(given)
  local copy = {}
  for key, value in next, given do
    copy[key] = key == "count" and value or value:copy()
  end
  return copy
end

---The moments of both sets of rows. Neither argument changes.
---@param first pacile.Moments
---@param second pacile.Moments
---@return pacile.Moments
function moments.merge(first, second)
  local moved = move(moments.copy(second), second.origin - first.origin)
  return {
    count = first.count + moved.count,
    origin = first.origin,
    sums = first.sums + moved.sums,
    gram = moved.gram:add_scaled(first.gram),
    cross = moved.cross:add_scaled(first.cross),
    target_sums = first.target_sums + moved.target_sums,
  }
end

---The moments of the rows x · map.
---@param given pacile.Moments
---@param map pacile.Matrix
---@return pacile.Moments
function moments.transform(given, map)
  return {
    count = given.count,
    origin = given.origin * map,
    sums = given.sums * map,
    gram = matrix.product(map, linear.mirror(given.gram:copy()) * map, "a"),
    cross = given.cross * map,
    target_sums = given.target_sums,
  }
end

return moments
