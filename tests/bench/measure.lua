-- Wall time and peak memory, for the benchmarks. Memory comes from Linux's /proc.
local seconds = require("pacile.core").runtime.seconds
local scratch = require "tests.support.scratch"

local measure = { seconds = seconds }

function measure.median(values)
  table.sort(values)
  return (values[(#values + 1) // 2] + values[#values // 2 + 1]) / 2
end

-- The numbers that a command prints.
function measure.numbers_from(command)
  local output, errors, status = scratch.run(command)
  assert(status == 0, command .. "\n" .. errors)
  local numbers = {}
  for word in output:gmatch("%S+") do
    numbers[#numbers + 1] = tonumber(word)
  end
  return table.unpack(numbers)
end

-- Forgets the peak so far, so that loading the inputs does not count.
function measure.reset_peak()
  collectgarbage()
  scratch.write("/proc/self/clear_refs", "5")
end

-- Resident megabytes: the peak, and now.
function measure.memory()
  local status = scratch.read("/proc/self/status")
  return status:match("VmHWM:%s*(%d+)") / 1024, status:match("VmRSS:%s*(%d+)") / 1024
end

-- The median time of `work` over about a second, after one run to warm up, and its last result.
function measure.time(work)
  local result = work()
  local times, stop = {}, seconds() + 1
  while #times < 3 or seconds() < stop do
    result = nil -- luacheck: ignore 311
    collectgarbage()
    local start = seconds()
    result = work()
    times[#times + 1] = seconds() - start
  end
  return measure.median(times), result
end

return measure
