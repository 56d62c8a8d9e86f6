-- The different digests among any number of rows, in bounded memory. Beyond its room it keeps one digest in 2, 4, 8
-- and so on, chosen by the digest, so all the copies of a row are kept or dropped together.
local core = require "pacile.core"

local distinct = {}

local ROOM, DIGESTS = 100000, 1 << 53

---@class pacile.Distinct
---@field thinning integer it keeps one digest in 2^thinning
---@field package marks table<number, integer> twice its held rows, plus 1 if a row of the first part has it
---@field package size integer
local Distinct = {}
Distinct.__index = Distinct

---@param self pacile.Distinct
---@param thinning integer
local function thin(self, thinning)
  local kept, size, limit = {}, 0, DIGESTS >> thinning
  for digest, mark in next, self.marks do
    if digest < limit then
      kept[digest], size = mark, size + 1
    end
  end
  self.marks, self.size, self.thinning = kept, size, thinning
  return size > ROOM and thin(self, thinning + 1)
end

---@param self pacile.Distinct
---@param digests number[]
---@param marks integer|number[] of all of them, or of each
local function add(self, digests, marks)
  local known, size, limit = self.marks, self.size, DIGESTS >> self.thinning
  for index = 1, #digests do
    local digest = digests[index]
    if digest < limit then
      local old, new = known[digest], type(marks) == "table" and marks[index] or marks
      known[digest], size = (old or 0) + (new & ~1) | new & 1, old and size or size + 1
    end
  end
  self.size = size
  if size > ROOM then
    thin(self, self.thinning + 1)
  end
end

---@param digests pacile.Matrix
---@param are_held? boolean
function Distinct:add(digests, are_held)
  add(self, digests:column(1), are_held and 2 or 1)
end

---Estimates for the rows of all the ranks, which are exact unless it has thinned them.
---@param team pacile.Team
---@return { different: integer, copies: integer, exact: boolean } copies are held rows that the first part has too
function Distinct:count(team)
  local digests, marks = {}, {}
  for digest, mark in next, team.rank > 0 and self.marks or {} do
    digests[#digests + 1], marks[#marks + 1] = digest, mark
  end
  -- One rank at a time, so that the leader's memory does not grow with their number.
  for rank = 1, team.size - 1 do
    local own = rank == team.rank and { self.thinning, digests[1] and core.matrix.new { digests, marks } } or nil
    local theirs = team:collect(own)[rank + 1]
    if theirs and theirs[2] then
      thin(self, math.max(self.thinning, theirs[1]))
      add(self, theirs[2]:row(1), theirs[2]:row(2))
    end
  end
  return team:decide(function()
    local copies = 0
    for _, mark in next, self.marks do
      copies = copies + (mark & 1) * (mark >> 1)
    end
    return { different = self.size << self.thinning, copies = copies << self.thinning, exact = self.thinning == 0 }
  end)
end

---@return pacile.Distinct
function distinct.new()
  return setmetatable({ marks = {}, size = 0, thinning = 0 }, Distinct)
end

return distinct
