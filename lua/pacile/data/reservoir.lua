-- A uniform sample that fits in memory: the rows whose draws are below a threshold. The threshold is the highest on
-- a fixed scale that keeps to the limits, so the sample depends on neither the batches nor the processes.
local align = require "pacile.data.align"
local batch = require "pacile.math.batch"
local batches = require "pacile.data.batches"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local inputs = require "pacile.data.inputs"

local reservoir = {}

-- The scale rises from 0 to 1, and doubles in this many steps.
local STEPS, LEVELS = 16, 16 * 48 + 1
-- Dropping rows copies all the others, so it waits until they take this share of the limits.
local MOST_SPARE = 0.3

---The bytes that a row counts for: itself, each non-zero cell, and its other inputs, as their kind says.
---@alias pacile.RowCosts { row: number, cell: number, input: "stored"|"learning" }

---@type pacile.RowCosts
local STORED = { row = 200, cell = 24, input = "stored" }

---@class pacile.ReservoirLimits
---@field share number no more than about this share of the rows is wanted
---@field rows number
---@field bytes number
---@field costs? pacile.RowCosts by default, those of holding the rows

---@class pacile.Reservoir
---@field threshold number
---@field overflowed boolean a limit has lowered the threshold
---@field package limits pacile.ReservoirLimits
---@field package level integer
---@field package held_level integer the rows below its threshold are held, until the spare ones are dropped
---@field package below pacile.Matrix for each level, the rows below its threshold and their bytes
---@field package parts { batch: pacile.Batch, draws: pacile.Matrix }[]
local Reservoir = {}
Reservoir.__index = Reservoir

local THRESHOLDS = core.matrix.zeros(LEVELS, 1)
for level = 2, LEVELS do
  THRESHOLDS:set(level, 1, 2 ^ ((level - LEVELS) / STEPS))
end

---@param data pacile.Data with a sparse x
---@param costs pacile.RowCosts
---@return pacile.Matrix
local function bytes_of(data, costs)
  local raw, bytes = dataset.raw(data), core.codec.split_sparse(data.x) * costs.cell + costs.row
  for _, kind in ipairs(inputs.kinds) do
    for _, column in ipairs(raw[kind.name] or {}) do
      bytes:add_scaled(core.matrix.column(batch.map(column, function(entry)
        return kind.size_of and kind.size_of(entry) or #(kind.text_of or tostring)(entry)
      end)), kind.bytes[costs.input])
    end
  end
  return bytes
end

---@param self pacile.Reservoir
local function drop_spare(self)
  local kept = {}
  for _, part in ipairs(self.parts) do
    local rows = core.matrix.between(part.draws, 0, self.threshold)
    kept[#kept + 1] = rows[1] and { batch = batches.select(part.batch, rows), draws = part.draws:select_rows(rows) }
  end
  self.parts, self.held_level = kept, self.level
end

---@param self pacile.Reservoir
---@param most_spare number
local function keep_to_limits(self, most_spare)
  local function share_at(level)
    return math.max(self.below:get(level, 1) / self.limits.rows, self.below:get(level, 2) / self.limits.bytes)
  end
  while share_at(self.level) > 1 do
    self.level, self.threshold, self.overflowed = self.level - 1, THRESHOLDS:get(self.level - 1, 1), true
  end
  if share_at(self.held_level) - share_at(self.level) > most_spare then
    drop_spare(self)
  end
end

---@param given pacile.Batch
---@param draws pacile.Matrix of all its rows
---@param rows? integer[] its candidates; by default all
function Reservoir:add(given, draws, rows)
  local chosen = core.matrix.between(rows and draws:select_rows(rows) or draws, 0, self.threshold)
  chosen = rows and batch.select(rows, chosen) or chosen
  if chosen[1] then
    local part = { batch = batches.select(given, chosen), draws = draws:select_rows(chosen) }
    -- Whether a file is read as dense or sparse depends on all its rows, and must leave no trace in a sample.
    local parts = dataset.parts(part.batch.data)
    parts.x, parts.warnings = parts.x:to_sparse(), nil
    part.batch.data = dataset.wrap(parts)
    -- A sweep over rising thresholds counts the draws below each, and adds up the last column.
    local items = core.matrix.join { part.draws, part.draws, bytes_of(part.batch.data, self.limits.costs or STORED) }
    self.below:add_scaled(core.sweep.totals(items, THRESHOLDS, true, false))
    table.insert(self.parts, part)
    keep_to_limits(self, MOST_SPARE)
  end
end

---The leading process gets the rows of all, with a sparse x.
---@param rows { comm: pacile.Communicator, schema: pacile.Schema }
---@param by_draw? boolean they come by rising draw, and not in their own order
---@return pacile.Batch? sample nil if it is empty
---@return integer size in every process
function Reservoir:finish(rows, by_draw)
  -- A level that overflowed in one process still overflows in the sum.
  self.below = rows.comm:sum(self.below)
  keep_to_limits(self, 0)
  local own, sets, keys, count = {}, {}, {}, math.floor(self.below:get(self.level, 1))
  for index, part in ipairs(self.parts) do
    own[index] = dataset.parts(part.batch.data)
    own[index].schema, own[index].topics = nil, nil
    own[index].keys = core.matrix.join { part.batch.positions, part.draws }
  end
  self.parts = {}
  for _, list in ipairs(rows.comm:gather(own)) do
    for _, parts in ipairs(list) do
      parts.schema = rows.schema
      sets[#sets + 1], keys[#keys + 1] = dataset.wrap(parts), parts.keys
    end
  end
  if not sets[1] then
    return nil, count
  end
  -- Equal draws are in the order of their positions, whichever process had them.
  local all = core.matrix.stack(keys)
  local whole = { data = align.concat(sets), positions = all:select_columns { 1 } }
  local order = core.matrix.order(whole.positions)
  order = by_draw and batch.select(order, core.matrix.order(all:select_columns { 2 }:select_rows(order))) or order
  return batches.select(whole, order), count
end

---@param limits pacile.ReservoirLimits
---@return pacile.Reservoir
function reservoir.new(limits)
  local level = math.min(LEVELS, #core.matrix.between(THRESHOLDS, 0, limits.share) + 1)
  return setmetatable({ limits = limits, level = level, held_level = level, threshold = THRESHOLDS:get(level, 1),
    overflowed = false, parts = {}, below = core.matrix.zeros(LEVELS, 2) }, Reservoir)
end

return reservoir
