-- A uniform sample that fits in memory: the rows whose draws are below a threshold. The threshold is the highest on
-- a fixed scale that keeps to the limits, so the sample depends on neither the batches nor the processes.
local align = require "pacile.data.align"
local batch = require "pacile.math.batch"
local batches = require "pacile.data.batches"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local inputs = require "pacile.data.inputs"

local reservoir = {}

-- At level n, the threshold is 2^(−n / STEPS).
local STEPS, LEVELS = 16, 16 * 48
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
---@field package spare number the share of the limits that rows above the threshold take, until they are dropped
---@field package counts number[] the rows at each level, from 0
---@field package bytes number[]
---@field package parts { batch: pacile.Batch, draws: pacile.Matrix }[]
local Reservoir = {}
Reservoir.__index = Reservoir

local THRESHOLDS = { [LEVELS] = 0 }
for level = 0, LEVELS - 1 do
  THRESHOLDS[level] = 2 ^ (-level / STEPS)
end

---@param draw number
---@return integer level the last whose threshold is above the draw
local function level_of(draw)
  local level = math.floor(math.min(LEVELS - 1, -STEPS * math.log(draw, 2)))
  return draw >= THRESHOLDS[level] and level - 1 or draw < THRESHOLDS[level + 1] and level + 1 or level
end

---@param data pacile.Data with a sparse x
---@param costs pacile.RowCosts
---@return number[]
local function bytes_of(data, costs)
  local raw, bytes = dataset.raw(data), (core.codec.split_sparse(data.x) * costs.cell + costs.row):column(1)
  for _, kind in ipairs(inputs.kinds) do
    for _, column in ipairs(raw[kind.name] or {}) do
      for row, entry in ipairs(column) do
        bytes[row] = bytes[row] + kind.bytes[costs.input]
          * (kind.size_of and kind.size_of(entry) or #(kind.text_of or tostring)(entry))
      end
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
  self.parts, self.spare = kept, 0
end

---@param self pacile.Reservoir
local function keep_to_limits(self)
  local count, bytes, level = 0, 0, LEVELS
  while level > self.level and count + self.counts[level] <= self.limits.rows
    and bytes + self.bytes[level] <= self.limits.bytes do
    count, bytes, level = count + self.counts[level], bytes + self.bytes[level], level - 1
  end
  for place = self.level + 1, level do
    self.spare = self.spare + math.max(self.counts[place] / self.limits.rows, self.bytes[place] / self.limits.bytes)
    self.level, self.threshold, self.overflowed = level, THRESHOLDS[level], true
  end
  if self.spare > MOST_SPARE then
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
    local bytes = bytes_of(part.batch.data, self.limits.costs or STORED)
    for row, draw in ipairs(part.draws:column(1)) do
      local place = level_of(draw) + 1
      self.counts[place], self.bytes[place] = self.counts[place] + 1, self.bytes[place] + bytes[row]
    end
    table.insert(self.parts, part)
    keep_to_limits(self)
  end
end

---The leading process gets the rows of all, by rising draw, with a sparse x.
---@param rows { comm: pacile.Communicator, schema: pacile.Schema }
---@return pacile.Batch? sample nil if it is empty
---@return integer size in every process
function Reservoir:finish(rows)
  -- A level that overflowed in one process still overflows in the sum.
  self.counts, self.bytes = rows.comm:sum_list(self.counts), rows.comm:sum_list(self.bytes)
  keep_to_limits(self)
  if self.spare > 0 then
    drop_spare(self)
  end
  local own, sets, keys, count = {}, {}, {}, 0
  for place = self.level + 1, LEVELS do
    count = count + self.counts[place]
  end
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
    return nil, math.floor(count)
  end
  -- Equal draws are in the order of their positions, whichever process had them.
  local all = core.matrix.stack(keys)
  local whole = { data = align.concat(sets), positions = all:select_columns { 1 } }
  local order = core.matrix.order(whole.positions)
  order = batch.select(order, core.matrix.order(all:select_columns { 2 }:select_rows(order)))
  return batches.select(whole, order), math.floor(count)
end

---@param limits pacile.ReservoirLimits
---@return pacile.Reservoir
function reservoir.new(limits)
  local level = limits.share < 1 and level_of(limits.share) or 0
  local self = { limits = limits, level = level, threshold = THRESHOLDS[level], overflowed = false, parts = {},
    spare = 0 }
  self.counts, self.bytes = core.matrix.zeros(1, LEVELS):row(1), core.matrix.zeros(1, LEVELS):row(1)
  return setmetatable(self, Reservoir)
end

return reservoir
