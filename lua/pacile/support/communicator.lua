-- How the processes of one job put their results together. A single process is the plain case, in which every
-- operation returns what it was given. All ranks must make the same calls in the same order.
local check = require "pacile.support.check"
local core = require "pacile.core"
local packing = require "pacile.support.packing"

local communicator = {}

---@class pacile.Communicator
---@field rank integer from 0, which leads
---@field size integer
---@field sent integer the bytes that this rank has handed to MPI
---@field cores? integer under MPI, this rank's share of its machine's
---@field has_shared_failure? boolean every rank knows why the last `run` failed
---@field package mpi? table the module of src/mpi/pacile_mpi.c
local Communicator = {}
Communicator.__index = Communicator

-- Raised in every rank that learns of another's failure.
local PEER_FAILED = {}

local REASONS = {
  failed = PEER_FAILED,
  exited = "another rank has ended before the job was done",
  mismatched = "the ranks are out of step: give them all the same files, settings and version of pacile",
}

---@param bytes? string
---@param reason? string
---@return string
local function received(bytes, reason)
  return bytes or error(REASONS[reason], 0)
end

---Each rank would otherwise start a thread for every core that it may run on. The count is the whole process's, so
---only the command calls this, and a count that the user has set stays.
function Communicator:share_cores()
  local cores = self.cores
  if cores and not os.getenv("OPENBLAS_NUM_THREADS") then
    core.runtime.set_threads(math.min(cores, core.runtime.info().threads))
  end
end

---The sum of every rank's matrix, by all-reduce. It may be the argument itself.
---@param own pacile.Matrix dense, and of one shape in all
---@return pacile.Matrix
function Communicator:sum(own)
  if self.size == 1 then
    return own
  end
  local bytes = own:pack()
  self.sent = self.sent + #bytes
  return core.matrix.unpack(received(self.mpi.sum(bytes)), own:shape())
end

---@param numbers number[]
---@return number[]
function Communicator:sum_list(numbers)
  return self:sum(core.matrix.new { numbers }):row(1)
end

---Gives each rank its value, and returns those that the ranks gave to this one. Rank r's place is r + 1.
---@param outgoing table<integer, any>
---@return table<integer, any>
function Communicator:exchange(outgoing)
  if self.size == 1 then
    return outgoing
  end
  -- A value for several ranks is packed once.
  local parts, spans, sent, sizes, size_spans, length = {}, {}, {}, {}, {}, 0
  for place = 1, self.size do
    local value = place ~= self.rank + 1 and outgoing[place] or nil
    if value ~= nil and not spans[value] then
      parts[#parts + 1] = packing.pack(value)
      spans[value], length = { length, #parts[#parts] }, length + #parts[#parts]
    end
    sent[place], size_spans[place] = value ~= nil and spans[value] or { 0, 0 }, { 8 * (place - 1), 8 }
    sizes[place], self.sent = ("<i8"):pack(sent[place][2]), self.sent + 8 + sent[place][2]
  end
  local announced = received(self.mpi.exchange(table.concat(sizes), size_spans, size_spans))
  local expected, incoming, total = {}, {}, 0
  for place = 1, self.size do
    expected[place] = { total, (("<i8"):unpack(announced, 8 * place - 7)) }
    total = total + expected[place][2]
  end
  local bytes = received(self.mpi.exchange(table.concat(parts), sent, expected))
  for place, span in ipairs(expected) do
    incoming[place] = packing.unpack(bytes:sub(span[1] + 1, span[1] + span[2]))
  end
  incoming[self.rank + 1] = outgoing[self.rank + 1]
  return incoming
end

---Every rank's value, in every rank.
---@param own any
---@return any[]
function Communicator:all_gather(own)
  local outgoing = {}
  for place = 1, self.size do
    outgoing[place] = own
  end
  return self:exchange(outgoing)
end

---Every rank's value in the leader, and an empty list in the others.
---@param own any
---@return any[]
function Communicator:gather(own)
  return self:exchange { own }
end

---Runs `make` in the leader alone, and gives every rank its result.
---@generic T
---@param make fun(): T
---@return T
function Communicator:broadcast(make)
  return self:all_gather(self.rank == 0 and { (make()) } or nil)[1][1]
end

---@param self pacile.Communicator
---@param own? { raised: boolean, problem: any } nil if the failure is another rank's
local function fail_together(self, own)
  local has_peers = not own or self.mpi.fail()
  self.has_shared_failure = has_peers
  local failures = has_peers and self:all_gather(own) or {}
  for place = self.size, 1, -1 do
    own = failures[place] or own
  end
  ---@cast own table
  if own.raised then
    error(own.problem, 0)
  end
  return nil, own.problem
end

---Calls `action`. If it raises, or returns nil and a problem, in any rank, then all ranks do the same.
---@param action fun(): any, any
---@return any, any
function Communicator:run(action)
  if self.size == 1 then
    return action()
  end
  local finished, result, second = pcall(function()
    local first, further = action()
    if first ~= nil then
      received(self.mpi.sum(""))
    end
    return first, further
  end)
  if finished and result ~= nil then
    return result, second
  elseif result == PEER_FAILED then
    return fail_together(self, nil)
  end
  local problem = finished and second or result
  return fail_together(self, { raised = not finished, problem = pcall(packing.pack, problem) and problem or "failed" })
end

---@param with_mpi? boolean join the processes that mpirun started
---@return pacile.Communicator
function communicator.new(with_mpi)
  if not with_mpi then
    return setmetatable({ rank = 0, size = 1, sent = 0 }, Communicator)
  end
  local found, mpi = pcall(require, "pacile_mpi")
  if not found then
    check.fail("mpi needs the rock pacile-mpi: install it with luarocks make src/mpi/pacile-mpi-scm-1.rockspec (%s)",
      (tostring(mpi):gsub(":?\n%s*no .*", "")))
  end
  local rank, size, cores = mpi.start()
  return setmetatable({ rank = rank, size = size, cores = cores, sent = 0, mpi = mpi }, Communicator)
end

return communicator
