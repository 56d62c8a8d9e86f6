-- The different digests among any number of rows, in bounded memory. Beyond a limit it keeps one digest in 2, 4, 8
-- and so on, chosen by the digest, so the result depends on neither the batches nor the processes.
local distinct = {}

local MOST_KEPT, DIGESTS = 100000, 1 << 53

---@class pacile.Distinct
---@field package thinning integer it keeps one digest in 2^thinning
---@field package kept number[]
---@field package is_kept table<number, true>
local Distinct = {}
Distinct.__index = Distinct

---@param self pacile.Distinct
---@param thinning integer
local function thin(self, thinning)
  local kept = self.kept
  self.kept, self.is_kept, self.thinning = {}, {}, thinning
  self:add(kept)
end

---@param digests number[]
function Distinct:add(digests)
  for _, digest in ipairs(digests) do
    if digest < DIGESTS >> self.thinning and not self.is_kept[digest] then
      self.kept[#self.kept + 1], self.is_kept[digest] = digest, true
      if #self.kept > MOST_KEPT then
        thin(self, self.thinning + 1)
      end
    end
  end
end

---@param comm pacile.Communicator
---@return number[] kept from the rows of all the processes
---@return integer count of the different digests, which is an estimate once it has thinned them
function Distinct:finish(comm)
  -- One process at a time, so that memory does not grow with their number.
  for rank = 0, comm.size > 1 and comm.size - 1 or -1 do
    local theirs = comm:all_gather(rank == comm.rank and { self.thinning, self.kept } or nil)[rank + 1]
    thin(self, math.max(self.thinning, theirs[1]))
    self:add(theirs[2])
  end
  return self.kept, #self.kept << self.thinning
end

---@return pacile.Distinct
function distinct.new()
  return setmetatable({ kept = {}, is_kept = {}, thinning = 0 }, Distinct)
end

return distinct
