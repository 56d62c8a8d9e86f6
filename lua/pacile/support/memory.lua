-- A cap on the memory of a long job, and how much the machine allows.
local check = require "pacile.support.check"
local files = require "pacile.support.files"

local memory = {}

memory.MEGABYTE = 1e6

local UNITS = { m = 1, mb = 1, g = 1e3, gb = 1e3, mib = 2 ^ 20 / 1e6, gib = 2 ^ 30 / 1e6 }
local FEWEST_MEGABYTES = 64

---@param value any
---@return number?
local function megabytes(value)
  if type(value) ~= "string" then
    return type(value) == "number" and value or nil
  end
  local whole, fraction, unit = value:match("^([0-9]+)%.?([0-9]*) ?([A-Za-z]+)$")
  local factor = unit and UNITS[unit:lower()]
  return factor and (tonumber(whole) + (tonumber(fraction) or 0) / 10 ^ #fraction) * factor
end

local EXPECTS = ('a number of megabytes, at least %d, or a size such as "2GB"'):format(FEWEST_MEGABYTES)

---The setting `memory`, which converts to megabytes.
memory.validator = check.validator(EXPECTS, function(value)
  local size = megabytes(value)
  return size ~= nil and size >= FEWEST_MEGABYTES and size < math.huge
end, megabytes)

-- What the process takes beside Lua's heap: its code, OpenBLAS's buffers, and the gaps between blocks.
local FIXED_BYTES, HEAP_SHARE = 24e6, 0.9

---The bytes of Lua's heap that a cap leaves.
---@param cap number megabytes
---@return number
function memory.heap_budget(cap)
  return HEAP_SHARE * (cap * memory.MEGABYTE - FIXED_BYTES)
end

local function heap_bytes()
  return collectgarbage("count") * 1024
end

---Lua lets garbage grow as large as what is in use. This collects it sooner, without changing the collector's settings.
---@param cap number megabytes, beyond what the host is using now
---@param held? number bytes in use now that count toward the cap all the same
---@return fun() check_heap to call often; it raises if what is in use is beyond the cap
function memory.watch(cap, held)
  local budget, start = memory.heap_budget(cap), heap_bytes() - (held or 0)
  local due = budget / 4
  return function()
    if heap_bytes() - start > due then
      collectgarbage()
      start = math.min(start, heap_bytes())
      local used = heap_bytes() - start
      if used > budget then
        check.fail("this takes more than the %d MB that the setting memory allows; raise it", cap // 1)
      end
      due = math.max(budget / 4, used + budget / 16)
    end
  end
end

---A progress function that also calls `check_heap`.
---@param check_heap fun()
---@param progress? pacile.ProgressFunction
---@return pacile.ProgressFunction
function memory.reporting(check_heap, progress)
  return function(report)
    check_heap()
    return not progress or progress(report)
  end
end

-- Where Linux states a limit, and in which unit.
local LIMITS = {
  { "/proc/meminfo", "MemTotal:%s*(%d+)", 1024 },
  { "/proc/self/limits", "Max address space%s+(%d+)", 1 },
  { "/proc/self/limits", "Max data size%s+(%d+)", 1 },
  { "/sys/fs/cgroup/memory.max", "^(%d+)", 1 },
  { "/sys/fs/cgroup/memory/memory.limit_in_bytes", "^(%d+)", 1 },
}

---The most bytes that this process could have. It is infinite where the system doesn't say.
---@return number
function memory.limit()
  local least = math.huge
  for _, limit in ipairs(LIMITS) do
    local stated = (files.read(limit[1]) or ""):match(limit[2])
    least = math.min(least, stated and (tonumber(stated) + 0.0) * limit[3] or least)
  end
  return least
end

return memory
