-- What an inequality needs to know of the held losses, gathered a batch at a time. All of it is means over them.
local core = require "pacile.core"
local inequality = require "pacile.certify.inequality"

local evidence = {}

---@class pacile.Evidence
---@field count integer
---@field package sums pacile.Matrix of the losses, and then of their logarithms at each stake
---@field package shape pacile.Inequality of one loss
local Evidence = {}
Evidence.__index = Evidence

---@param own pacile.Inequality
---@return number[]
local function log_risks_of(own)
  return own.evidence.log_risks or { own.evidence.log_risk }
end

---@param unit pacile.Matrix losses in [0, 1]
function Evidence:add(unit)
  local m, shape = unit:shape(), self.shape
  local sums = { unit:sum() }
  if shape.name ~= "binomial" then
    for index, mean in ipairs(log_risks_of(inequality.of_losses(unit, shape.settings.delta, shape.settings.stake))) do
      sums[index + 1] = mean * m
    end
  end
  self.sums:add_scaled { sums }
  self.count = self.count + m
end

---The inequality on the losses of all the ranks, and their mean.
---@param team pacile.Team
---@param m integer their number
---@return pacile.Inequality
---@return number
function Evidence:finish(team, m)
  local sums, shape = team:sum(self.sums):row(1), self.shape
  local total = table.remove(sums, 1)
  if shape.name == "binomial" then
    return inequality.binomial(total, m, shape.settings.delta), total / m
  end
  local means = (core.matrix.new { sums } / m):row(1)
  local found = shape.evidence.log_risks and { log_risks = means, m = m } or { log_risk = means[1], kl = 0, m = m }
  return { name = shape.name, settings = shape.settings, evidence = found }, total / m
end

---@param delta number
---@param is_binary boolean every loss is 0 or 1
---@param stake? number chosen without these losses
---@return pacile.Evidence
function evidence.new(delta, is_binary, stake)
  local shape = is_binary and inequality.binomial(0, 1, delta)
    or inequality.of_losses(core.matrix.zeros(1, 1), delta, stake)
  return setmetatable({ count = 0, shape = shape, sums = core.matrix.zeros(1, 1 + #log_risks_of(shape)) }, Evidence)
end

return evidence
