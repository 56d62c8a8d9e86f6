-- The cut that a certificate rests on: a first part to learn from, and a uniform random subset to measure on.
-- With the seed alone, all files of one length would hold out the same positions, and in a sorted file the
-- position gives the answer away. So the shuffle depends on the rows too.
local check = require "pacile.support.check"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local groups = require "pacile.data.groups"

local cut = {}

---@class pacile.Cut
---@field first integer[] rows, in random order
---@field held integer[]
---@field digests pacile.Matrix of all the rows
---@field rng pacile.Rng for whatever else is random

---The setting `groups`.
cut.groups = check.either(check.one_of("duplicates"), groups.rule)

---The data set with the groups that the setting gives, or else with its own.
---@param data pacile.Data
---@param setting? pacile.Groups|"duplicates"
---@return pacile.Data
function cut.grouped(data, setting)
  if not setting then
    return data
  end
  local parts = dataset.parts(data)
  parts.groups = setting == "duplicates" and digest.first_copies(digest.rows(data)) or setting --[[@as pacile.Groups]]
  parts.time = nil
  if #parts.groups ~= data:size() then
    check.fail("groups has %d entries for %d rows", #parts.groups, data:size())
  end
  return dataset.wrap(parts)
end

---@param data pacile.Data
---@param seed integer
---@param first_count fun(count: integer): integer how many of so many rows, or groups, go to the first part
---@return pacile.Cut
function cut.new(data, seed, first_count)
  local digests, members = digest.rows(data), data.groups and groups.members(data.groups)
  local rng, count = digest.rng(digests, seed), members and #members or data:size()
  local taken = first_count(count)
  if taken > 0 and count < 2 then
    check.fail("a split needs at least 2 %s: one to learn from, and one to measure on", members and "groups" or "rows")
  end
  taken = math.min(taken, count - 1)
  local order = rng:permutation(count)
  local first, held = {}, {}
  if not members then
    first, held = table.move(order, 1, taken, 1, first), table.move(order, taken + 1, count, 1, held)
  else
    local is_first = {}
    for place = 1, taken do
      is_first[data.groups[members[order[place]][1]]] = true
    end
    for _, row in ipairs(rng:permutation(data:size())) do
      table.insert(is_first[data.groups[row]] and first or held, row)
    end
  end
  return { first = first, held = held, digests = digests, rng = rng }
end

---These rows of a data set, which are in random order.
---@param data pacile.Data
---@param rows integer[]
---@return pacile.Data
function cut.part(data, rows)
  local parts = dataset.parts(data:select(rows))
  parts.shuffled = true
  return dataset.wrap(parts)
end

return cut
