-- Ranks: each cell becomes the share of its column's training values that lie below it, with ties counting half.
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local operations = require "pacile.math.operations"
local quantiles = require "pacile.features.quantiles"
local steps = require "pacile.features.steps"

local matrix = core.matrix

local rank = {}

local BANDS = 64

---Both ends are knots, and so is the middle of every band.
---@param sample pacile.ColumnSample
---@param column integer
---@param values number[] it appends to these
---@param ranks number[]
local function add_knots(sample, column, values, ranks)
  local lowest, highest, counts = core.ranks.bands(sample.columns, column, BANDS)
  local below = 0
  local function add(value, rows_below)
    values[#values + 1], ranks[#ranks + 1] = value, rows_below / sample.rows
  end
  for band, count in ipairs(counts) do
    if lowest[band] == highest[band] then
      add(lowest[band], below + count / 2)
    else
      add(lowest[band], below + 0.5)
      if band == #counts or lowest[band + 1] == highest[band + 1] then
        add(highest[band], below + count - 0.5)
      end
    end
    below = below + count
  end
end

---@param step pacile.Step
---@param x pacile.Matrix
---@return pacile.Matrix
local function apply(step, x)
  return core.ranks.rank(x:is_sparse() and not step.keeps_zeros and x:to_dense() or x, step.counts, step.knots)
end

---Subtracts the rank of zero, and makes zero a knot, so that it stays exactly zero in either storage.
---@param step pacile.Step
---@return pacile.Step
local function about_zero(step)
  local counts, old_values, old_ranks = step.counts:row(1), step.knots:row(1), step.knots:row(2)
  local values, ranks, last = {}, {}, 0
  for column, of_zero in ipairs(apply(step, step.counts * 0):row(1)) do
    local before, first = #values, last + 1
    last = last + counts[column]
    for knot = first, last + 1 do
      local value = knot <= last and old_values[knot]
      if (not value or value > 0) and (knot == first or old_values[knot - 1] < 0) then
        values[#values + 1], ranks[#ranks + 1] = 0, 0
      end
      if value then
        values[#values + 1], ranks[#ranks + 1] = value, old_ranks[knot] - of_zero
      end
    end
    counts[column] = #values - before
  end
  return { kind = "rank", counts = matrix.new { counts }, knots = matrix.new { values, ranks }, keeps_zeros = true }
end

---@param x pacile.Matrix
---@param settings { keep_zeros?: boolean } by default, only sparse rows keep their zeros
---@return pacile.Step
function rank.fit(x, settings)
  local sample, width = quantiles.sample(x, core.rng.new(1)), select(2, x:shape())
  local counts, values, ranks = {}, {}, {}
  for column = 1, width do
    local before = #values
    add_knots(sample, column, values, ranks)
    counts[column] = #values - before
  end
  local step = { kind = "rank", counts = matrix.new { counts }, knots = matrix.new { values, ranks } }
  if settings.keep_zeros or settings.keep_zeros == nil and x:is_sparse() then
    return about_zero(step)
  end
  return step
end

---Whether each column has knots, with rising values.
---@param step pacile.Step
---@param width integer
---@return boolean
local function is_sound(step, width)
  local rows, knots = step.knots:shape()
  if rows ~= 2 or not check.has_shape(step.counts, 1, width) or step.counts:sum() ~= knots then
    return false
  end
  local values, last = step.knots:row(1), 0
  for _, count in ipairs(step.counts:row(1)) do
    if count < 1 or count % 1 ~= 0 or last + count > knots then
      return false
    end
    for knot = last + 2, last + count do
      if values[knot] <= values[knot - 1] then
        return false
      end
    end
    last = last + count
  end
  return true
end

steps.kinds.rank = {
  validators = { keep_zeros = check.boolean },
  fit = rank.fit,
  saved = {
    counts = check.required(envelope.dense),
    knots = check.required(envelope.dense),
    keeps_zeros = check.boolean,
  },
  apply = apply,
  lower = function(step, x)
    return operations.rank(x, step.counts, step.knots, step.keeps_zeros)
  end,
  width = function(step, width)
    return is_sound(step, width) and width
  end,
}

return rank
