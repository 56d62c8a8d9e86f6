-- What an inequality needs to know of some losses: a histogram. It takes them in any order, and merges.
local core = require "pacile.core"
local groups = require "pacile.data.groups"
local inequality = require "pacile.certify.inequality"

local evidence = {}

-- Every bound rises with each loss, so beyond this many different ones they are rounded up. Their square roots go
-- onto a grid, which keeps small losses precise. The squares of a grid of 2^-26 are still exact.
local MOST_VALUES, FINEST_GRID = 1024, 2 ^ -26

---@class pacile.Evidence
---@field m integer
---@field sum number before any rounding
---@field package counts table<number, integer>
---@field package size integer the different values
---@field package grid? number
local Evidence = {}
Evidence.__index = Evidence

---@param self pacile.Evidence
---@param value number
---@param times integer
local function count(self, value, times)
  if self.grid then
    local root = math.ceil(math.sqrt(value) / self.grid) * self.grid
    value = (root * root < value and root + self.grid or root) ^ 2
  end
  local before = self.counts[value]
  self.counts[value], self.size = (before or 0) + times, self.size + (before and 0 or 1)
end

---Each grid has the points of all coarser ones, so the result does not depend on when it was coarsened.
---@param self pacile.Evidence
---@param least? number grid
local function coarsen(self, least)
  while self.size > MOST_VALUES or (self.grid or 0) < (least or 0) do
    local counts = self.counts
    self.grid, self.counts, self.size = self.grid and 2 * self.grid or FINEST_GRID, {}, 0
    for value, times in next, counts do
      count(self, value, times)
    end
  end
end

---@param values number[] none negative
---@return pacile.Evidence self
function Evidence:add(values)
  local sum = self.sum
  for index = 1, #values do
    local value = values[index]
    local before = self.counts[value]
    sum = sum + value
    if before then
      self.counts[value] = before + 1
    else
      count(self, value, 1)
      coarsen(self)
    end
  end
  self.m, self.sum = self.m + #values, sum
  return self
end

---@param other pacile.Evidence its fields are enough
function Evidence:merge(other)
  for value, times in next, other.counts do
    count(self, value, times)
  end
  self.m, self.sum = self.m + other.m, self.sum + other.sum
  coarsen(self, other.grid)
end

---It is 1, the worst, if there are no losses.
---@return number
function Evidence:mean()
  return self.m > 0 and self.sum / self.m or 1
end

---@return number[] values rising
---@return integer[] counts
function Evidence:histogram()
  local values, counts = {}, {}
  for value in next, self.counts do
    values[#values + 1] = value
  end
  table.sort(values)
  for index, value in ipairs(values) do
    counts[index] = self.counts[value]
  end
  return values, counts
end

---How losses are bounded. Those that come in sequence, each of which may depend on the earlier ones, are bet on.
---@class pacile.Sampling
---@field sequential? boolean
---@field stake? number chosen without these losses; a fixed mixture is used otherwise
---@field kl? number with a stake, what a choice made on these losses costs: minus the logarithm of its share of δ

---An inequality on the mean of losses in [0, 1], of which there must be some.
---@param delta number
---@param sampling pacile.Sampling
---@return pacile.Inequality
function Evidence:inequality(delta, sampling)
  local values, counts = self:histogram()
  if not sampling.sequential then
    local errors = self.counts[1] or 0
    return errors + (self.counts[0] or 0) == self.m and inequality.binomial(errors, self.m, delta)
      or inequality.gaffke(values, counts, delta)
  end
  local losses, weights, log_risks = core.matrix.column(values), core.matrix.column(counts), {}
  for index, stake in ipairs(sampling.stake and { sampling.stake } or inequality.MIXED_STAKES) do
    log_risks[index] = core.gibbs.log_losses(losses, stake):dot(weights) / self.m
  end
  return sampling.stake and inequality.betting(delta, sampling.stake, log_risks[1], sampling.kl or 0, self.m)
    or inequality.mixture(delta, log_risks, self.m)
end

---@return pacile.Evidence
function evidence.new()
  return setmetatable({ m = 0, sum = 0, counts = {}, size = 0 }, Evidence)
end

---Each unit's value: a row's own, or the mean over those of a group's rows that have one.
---@param values number[]
---@param names? pacile.Groups
---@param rows? integer[] those that the values are of; by default all
---@return number[]
---@return pacile.Groups? names of those groups
function evidence.by_unit(values, names, rows)
  if not names then
    return values
  end
  local found, means, sizes = groups.totals(values, names, rows)
  for group, size in ipairs(sizes) do
    means[group] = means[group] / size
  end
  return means, found
end

---The evidence of some rows in memory.
---@param values number[]
---@param names? pacile.Groups
---@param rows? integer[]
---@return pacile.Evidence
function evidence.of(values, names, rows)
  return evidence.new():add((evidence.by_unit(values, names, rows)))
end

---@class pacile.Bounded
---@field bound number in [0, 1]
---@field evidence pacile.Evidence
---@field inequality? pacile.Inequality nil if there are no losses

---The highest of the bounds from several sets of rows. It holds if any of them does, so δ is not shared.
---@param list pacile.Evidence[]
---@param delta number
---@param sampling pacile.Sampling
---@return pacile.Bounded
---@return integer place of that set
function evidence.bound(list, delta, sampling)
  local highest, place
  for index, own in ipairs(list) do
    local used = own.m > 0 and own:inequality(delta, sampling) or nil
    local bound = used and inequality.evaluate(used) or 1
    if not highest or bound > highest.bound then
      highest, place = { bound = bound, evidence = own, inequality = used }, index
    end
  end
  return highest, place
end

return evidence
