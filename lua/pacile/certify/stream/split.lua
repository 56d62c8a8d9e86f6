-- Which rows are held. Each row, or group, gets a draw from [0, 1) by a hash, and is held if that is high enough.
-- A row's hash takes the seed, its place and its content. With the place alone, all sorted files of one length would
-- hold out the same answers; with the content alone, copies that recur by chance would never be parted.
-- A group's rows have no one place, so its hash takes the seed, its name, and a digest of all the rows.
local core = require "pacile.core"
local digest = require "pacile.data.digest"
local distinct = require "pacile.certify.stream.distinct"
local holdout = require "pacile.certify.holdout"

local split = {}

local DIGESTS = 1 << 53

---@class pacile.Split
---@field grouped boolean
---@field units integer the rows, or about how many groups there are
---@field first_share number a lower draw puts a unit in the first part
---@field package by_content boolean the groups are the copies of a row
---@field package salts integer[]
local Split = {}
Split.__index = Split

---@param digests pacile.Matrix
---@param salt integer
---@return number[]
local function draws(digests, salt)
  return core.digest.add_rows(digests:copy(), core.matrix.zeros(digests:shape(), 1) + salt):scale(1 / DIGESTS):column(1)
end

---A digest for each row's group.
---@param batch pacile.Batch
---@return pacile.Matrix
function Split:keys(batch)
  return self.by_content and batch.digests or digest.names(batch.data.groups)
end

---The draw of each row's unit.
---@param batch pacile.Batch
---@return number[]
function Split:draws(batch)
  return draws(self.grouped and self:keys(batch) or batch.placed, self.salts[1])
end

---A second draw, of each row's own.
---@param batch pacile.Batch
---@return number[]
function Split:row_draws(batch)
  return draws(batch.placed, self.salts[2])
end

---The rows whose draw is at least low, and below high.
---@param values number[]
---@param low number
---@param high number
---@return integer[]
function split.between(values, low, high)
  local rows, count = {}, 0
  for row = 1, #values do
    local value = values[row]
    if value >= low and value < high then
      count = count + 1
      rows[count] = row
    end
  end
  return rows
end

---The sum of every rank's digest of its rows.
---@param team pacile.Team
---@param own integer
---@return integer
function split.total(team, own)
  local total = 0
  for _, part in ipairs(team:gather(own)) do
    total = total + part
  end
  return total % DIGESTS
end

---@param self pacile.Split
---@param rows pacile.StreamedRows
---@param team pacile.Team
local function count_groups(self, rows, team)
  local groups, total = distinct.new(), 0
  rows:each("counting the groups", function(batch)
    groups:add(self:keys(batch))
    total = total + core.digest.total(batch.placed)
  end)
  self.units, self.salts[1] = groups:count(team).different, self.salts[1] ~ split.total(team, total)
end

---@param rows pacile.StreamedRows
---@param job pacile.StreamJob
---@param loss? pacile.LossDefinition if it is known yet
---@return pacile.Split
function split.new(rows, job, loss)
  local settings = job.settings
  local rng, by_content = core.rng.new(settings.seed), settings.groups == "duplicates"
  local self = setmetatable({
    grouped = by_content or rows.grouped,
    by_content = by_content,
    units = rows.count,
    salts = { rng:integer(0, DIGESTS - 1), rng:integer(0, DIGESTS - 1) },
  }, Split)
  if self.grouped then
    count_groups(self, rows, job.team)
  end
  self.first_share = settings.held_share and 1 - settings.held_share
    or holdout.first_rows(self.units, settings, loss) / self.units
  return self
end

return split
