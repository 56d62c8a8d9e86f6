-- The split that a certificate rests on: training rows, and held-out rows to measure on. Each unit has a draw, and is
-- held out if that reaches a boundary. With time, the draw is the time. Otherwise it is a hash of the row's position
-- or the group's name, salted with the seed and a digest of all the rows: with the seed alone, all files of one length
-- would hold out the same positions, and in a sorted file the position gives the answer away.
local batches = require "pacile.data.batches"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local distinct = require "pacile.data.distinct"
local math_batch = require "pacile.math.batch"
local units = require "pacile.data.units"

local split = {}

local DIGESTS = 1 << 53
-- Up to this many rows, a boundary is placed among the draws of all. Beyond, among those of a regular sample.
local MOST_SORTED = 100000

---@class pacile.Split
---@field unit pacile.UnitKind
---@field units integer the rows, or about how many groups there are
---@field boundary number a unit with a lower draw is a training unit
---@field training_share number of the units
---@field total integer a digest of all the rows
---@field earliest? number the first time
---@field latest? number the last
---@field named integer the rows whose group has a name
---@field rng pacile.Rng for whatever else is random
---@field package salts table<string, integer>
---@field package sorted number[] draws of all the units, or of a sample of them
local Split = {}
Split.__index = Split

---A number from [0, 1) for each row, which is independent of those for other purposes.
---@param batch pacile.Batch
---@param purpose "order"|"copies"|"coin"
---@return pacile.Matrix
function Split:row_draws(batch, purpose)
  return digest.draws(batch.positions, self.salts[purpose])
end

---The draw of each row's unit.
---@param batch pacile.Batch
---@return pacile.Matrix
function Split:draws(batch)
  local names, time = batch.data.groups, batch.data.time
  return time and core.matrix.column(time)
    or digest.draws(names and digest.names(names) or batch.positions, self.salts.unit)
end

---@param batch pacile.Batch
---@return integer[]
function Split:training(batch)
  return core.matrix.between(self:draws(batch), -math.huge, self.boundary)
end

---@param batch pacile.Batch
---@return integer[]
function Split:held_out(batch)
  return self.training_share == 0 and math_batch.range(1, batch.data:size())
    or core.matrix.between(self:draws(batch), self.boundary, math.huge)
end

---These rows of a batch, in random order.
---@param batch pacile.Batch
---@param rows integer[]
---@return integer[]
function Split:shuffle(batch, rows)
  return math_batch.select(rows, core.matrix.order(self:row_draws(batch, "order"):select_rows(rows)))
end

---The draw below which about this share of the units lie, but never all. Equal times stay together.
---@param share number
---@return number boundary
---@return number share that is below it
function Split:boundary_at(share)
  local sorted = self.sorted
  local aim = share > 0 and math.min(math.max(math.floor(share * #sorted + 0.5), 1), #sorted - 1) or 0
  local below, above = aim, aim
  while below > 0 and sorted[below] == sorted[aim + 1] do
    below = below - 1
  end
  while aim > 0 and sorted[above + 1] == sorted[aim] do
    above = above + 1
  end
  local count = above < #sorted and (below == 0 or above - aim < aim - below) and above or below
  return count > 0 and sorted[count + 1] or -math.huge, count / #sorted
end

---What one pass finds in this process's rows.
---@param rows pacile.Batches
---@param visit? fun(batch: pacile.Batch)
---@return { unit?: pacile.UnitKind, total: integer, named: integer, times: number[], earliest: number, latest: number }
---@return pacile.Distinct groups
local function survey(rows, visit)
  local found = { total = 0, named = 0, times = {}, earliest = math.huge, latest = -math.huge }
  local groups, stride = distinct.new(), (rows.count - 1) // MOST_SORTED + 1
  rows:each("splitting the rows", function(batch)
    local data, first = batch.data, batch.positions:get(1, 1)
    found.unit = found.unit and found.unit ~= units.of(data) and "mixed" or units.of(data)
    found.total = (found.total + core.digest.total(batch.digests)) % DIGESTS
    groups:add(data.groups and digest.names(data.groups):column(1) or {})
    found.named = found.named + #units.named_rows(data)
    for row, time in ipairs(data.time or {}) do
      found.times[#found.times + 1] = (first + row - 2) % stride == 0 and time or nil
      found.earliest, found.latest = math.min(found.earliest, time), math.max(found.latest, time)
    end
    if visit then
      visit(batch)
    end
  end)
  return found, groups
end

local TOO_FEW = { row = "rows", group = "groups", period = "different times" }

---@param rows pacile.Batches
---@param seed integer
---@param training_share fun(units: integer, unit: pacile.UnitKind): number
---@param visit? fun(batch: pacile.Batch) shares the pass that this takes
---@return pacile.Split
function split.new(rows, seed, training_share, visit)
  local own, groups = survey(rows, visit)
  local self, total = setmetatable({ units = rows.count, named = 0, salts = {}, sorted = {} }, Split), 0
  for _, found in ipairs(rows.comm:all_gather(own)) do
    if found.unit == "mixed" or found.unit and found.unit ~= (self.unit or found.unit) then
      check.fail("the batches differ in their unit: all must have groups, or all time, or none either")
    end
    self.unit, self.named, total = self.unit or found.unit, self.named + found.named, (total + found.total) % DIGESTS
    self.earliest = found.unit == "period" and math.min(self.earliest or math.huge, found.earliest) or self.earliest
    self.latest = found.unit == "period" and math.max(self.latest or -math.huge, found.latest) or self.latest
    table.move(found.times, 1, #found.times, #self.sorted + 1, self.sorted)
  end
  self.total, self.rng = total, digest.rng(total, seed)
  for _, purpose in ipairs { "unit", "order", "copies", "coin" } do
    self.salts[purpose] = self.rng:integer(0, DIGESTS - 1)
  end
  if self.unit ~= "period" then
    local keys = math_batch.range(1, math.min(rows.count, MOST_SORTED))
    if self.unit == "group" then
      keys, self.units = groups:finish(rows.comm)
    end
    self.sorted = digest.draws(core.matrix.column(keys), self.salts.unit):column(1)
  end
  self.sorted = math_batch.select(self.sorted, math_batch.order(self.sorted))
  local share = training_share(self.units, self.unit)
  self.boundary, self.training_share = self:boundary_at(share)
  if share > 0 and self.training_share == 0 then
    rows.refuse(("too few rows: a split needs at least 2 %s, one to learn from and one to measure on"):format(
      TOO_FEW[self.unit]))
  end
  return self
end

---Splits a data set in memory.
---@param data pacile.Data
---@param seed integer
---@param training_share fun(units: integer): number
---@return pacile.Data training in random order
---@return pacile.Data held_out
function split.in_two(data, seed, training_share)
  local rows = batches.of(data)
  local made, whole = split.new(rows, seed, training_share), rows.whole --[[@as pacile.Batch]]
  return dataset.shuffled(data, made:shuffle(whole, made:training(whole))), data:select(made:held_out(whole))
end

return split
