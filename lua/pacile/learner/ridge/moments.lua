-- The sums of products that a ridge fit needs. Rows are measured from an origin, which keeps the digits of a
-- column whose mean dwarfs its spread.
local core = require "pacile.core"
local report_progress = require "pacile.support.progress"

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

---@param x pacile.Matrix
---@param targets pacile.Matrix
---@param origin pacile.Matrix
---@param progress? pacile.ProgressFunction
---@return pacile.Moments
function moments.of(x, targets, origin, progress)
  local rows, width = x:shape()
  local outputs = select(2, targets:shape())
  local gram, cross = matrix.zeros(width, width), matrix.zeros(outputs + 1, width)
  local target_sums, row_work = matrix.zeros(1, outputs), (width + 1.0) * (width + outputs + 1)
  local chunk = x:is_sparse() and SPARSE_CHUNK_ROWS or math.max(256, math.floor(CHUNK_WORK / row_work))
  for first = 1, rows, chunk do
    report_progress(progress, "summing rows", first - 1, rows)
    linear.accumulate(gram, cross, target_sums, x, targets, origin, first, math.min(first + chunk - 1, rows))
  end
  return {
    count = rows,
    origin = origin,
    sums = matrix.slice(cross, outputs + 1, outputs + 1),
    gram = gram,
    cross = matrix.slice(cross, 1, outputs),
    target_sums = target_sums,
  }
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
