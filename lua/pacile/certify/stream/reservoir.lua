-- A uniform sample that fits in memory: the rows whose draws are below a threshold. The threshold is the highest on
-- a fixed scale that keeps to the limits, so the sample depends on neither the batches nor the ranks.
local align = require "pacile.data.align"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local plain = require("pacile.certify.stream.rows").plain
local split = require "pacile.certify.stream.split"

local reservoir = {}

-- At level n, the threshold is 2^(−n / STEPS).
local STEPS, LEVELS = 16, 16 * 48

---@class pacile.ReservoirLimits
---@field share number no more than about this share of the rows is wanted
---@field rows number
---@field bytes number
---@field costs fun(data: pacile.Data): number[] the bytes that each row counts for

---@class pacile.Reservoir
---@field threshold number
---@field overflowed boolean a limit has lowered the threshold
---@field package limits pacile.ReservoirLimits
---@field package level integer
---@field package counts number[] the rows at each level, from 0
---@field package bytes number[]
---@field package pieces { data: pacile.Data, draws: pacile.Matrix }[]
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

---@param self pacile.Reservoir
local function settle(self)
  local count, bytes, level = 0, 0, LEVELS
  while level > self.level and count + self.counts[level] <= self.limits.rows
    and bytes + self.bytes[level] <= self.limits.bytes do
    count, bytes, level = count + self.counts[level], bytes + self.bytes[level], level - 1
  end
  if level > self.level then
    local kept = {}
    self.level, self.threshold, self.overflowed = level, THRESHOLDS[level], true
    for _, piece in ipairs(self.pieces) do
      local rows = split.between(piece.draws:column(1), 0, self.threshold)
      kept[#kept + 1] = rows[1] and { data = piece.data:select(rows), draws = piece.draws:select_rows(rows) }
    end
    self.pieces = kept
  end
end

---@param rows integer[] the candidates in a batch
---@param draws number[] of all its rows
---@param pick fun(rows: integer[]): pacile.Data
function Reservoir:add(rows, draws, pick)
  local chosen, own, threshold = {}, {}, self.threshold
  for _, row in ipairs(rows) do
    if draws[row] < threshold then
      chosen[#chosen + 1], own[#own + 1] = row, draws[row]
    end
  end
  if chosen[1] then
    local data = pick(chosen)
    for row, cost in ipairs(self.limits.costs(data)) do
      local place = level_of(own[row]) + 1
      self.counts[place], self.bytes[place] = self.counts[place] + 1, self.bytes[place] + cost
    end
    table.insert(self.pieces, { data = data, draws = core.matrix.column(own) })
    settle(self)
  end
end

---The leader gets the rows of all the ranks, by rising draw, which is a random order.
---@param team pacile.Team
---@param schema pacile.Schema
---@return pacile.Data? sample nil if it is empty
---@return integer rows in every rank
function Reservoir:finish(team, schema)
  -- A level that overflowed in one rank still overflows in the sum.
  self.counts, self.bytes = team:sum_list(self.counts), team:sum_list(self.bytes)
  settle(self)
  local own, parts, draws, count = {}, {}, {}, 0
  for place = self.level + 1, LEVELS do
    count = count + self.counts[place]
  end
  for index, piece in ipairs(self.pieces) do
    own[index] = { plain(piece.data), piece.draws }
  end
  self.pieces = {}
  for _, pieces in ipairs(team:collect(own)) do
    for _, piece in ipairs(pieces) do
      piece[1].schema = schema
      parts[#parts + 1], draws[#draws + 1] = dataset.wrap(piece[1]), piece[2]
    end
  end
  local values, order = draws[1] and core.matrix.stack(draws):column(1) or {}, {}
  for row = 1, #values do
    order[row] = row
  end
  table.sort(order, function(a, b)
    return values[a] < values[b]
  end)
  return parts[1] and align.concat(parts):select(order), math.floor(count)
end

---@param limits pacile.ReservoirLimits
---@return pacile.Reservoir
function reservoir.new(limits)
  local level = limits.share < 1 and level_of(limits.share) or 0
  local self = { limits = limits, level = level, threshold = THRESHOLDS[level], overflowed = false, pieces = {} }
  self.counts, self.bytes = core.matrix.zeros(1, LEVELS):row(1), core.matrix.zeros(1, LEVELS):row(1)
  return setmetatable(self, Reservoir)
end

return reservoir
