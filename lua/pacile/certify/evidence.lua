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
---@field package counts pacile.Matrix a row for each different value, with its count
---@field package grid number 0 while the values are exact
local Evidence = {}
Evidence.__index = Evidence

---Each grid has the points of all coarser ones, so the result does not depend on when it was coarsened.
---@param other { m: integer, sum: number, counts: pacile.Matrix, grid?: number } counts may be a column of values
---@return pacile.Evidence self
function Evidence:merge(other)
  self.m, self.sum, self.grid = self.m + other.m, self.sum + other.sum, math.max(self.grid, other.grid or 0)
  repeat
    local counts = core.sweep.histogram(self.counts, other.counts, self.grid, MOST_VALUES)
    self.counts, self.grid = counts or self.counts, counts and self.grid or math.max(2 * self.grid, FINEST_GRID)
  until counts
  return self
end

---@param values pacile.Matrix a column, in which none is negative
---@return pacile.Evidence self
function Evidence:add(values)
  return self:merge { m = values:shape(), sum = values:sum(), counts = values }
end

---It is 1, the worst, if there are no losses.
---@return number
function Evidence:mean()
  return self.m > 0 and self.sum / self.m or 1
end

---@return number[] values rising
---@return integer[] counts
function Evidence:histogram()
  local sorted = self.counts:select_rows(core.matrix.order(self.counts:select_columns { 1 }))
  local values, counts = sorted:column(1), sorted:column(2)
  for index, count in ipairs(counts) do
    -- Whole numbers are integers, as they are in a certificate that was saved and loaded.
    values[index], counts[index] = math.tointeger(values[index]) or values[index], math.floor(count)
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
    local errors, right = values[#values] == 1 and counts[#values] or 0, values[1] == 0 and counts[1] or 0
    return errors + right == self.m and inequality.binomial(errors, self.m, delta)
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
  return setmetatable({ m = 0, sum = 0, counts = core.matrix.zeros(0, 2), grid = 0 }, Evidence)
end

---The evidence of losses that are 0 or 1.
---@param m number
---@param errors number
---@return pacile.Evidence
function evidence.of_errors(m, errors)
  return evidence.new():merge { m = math.floor(m), sum = errors,
    counts = core.matrix.new { { 0, m - errors }, { 1, errors } } }
end

---Each unit's value: a row's own, or the mean over those of a group's rows that have one.
---@param values pacile.Matrix
---@param names? pacile.Groups
---@param rows? pacile.Matrix those that the values are of; by default all
---@return pacile.Matrix
---@return pacile.Groups? names of those groups
function evidence.by_unit(values, names, rows)
  if not names then
    return values
  end
  local found, means, sizes = groups.totals(values:column(1), names, rows and rows:column(1))
  for group, size in ipairs(sizes) do
    means[group] = means[group] / size
  end
  return core.matrix.column(means), found
end

---The evidence of some rows in memory.
---@param values pacile.Matrix
---@param names? pacile.Groups
---@param rows? pacile.Matrix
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
