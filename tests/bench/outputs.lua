-- Usage: outputs.lua [ROWS]
-- The processor time and the peak memory of a goal on a stream of given scores, beside the time to read it in batches:
-- once as a new file, whose columns must be found first, and once with the columns known, which is the fastest pass.
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local function best_of_three(action)
  local least = math.huge
  for _ = 1, 3 do
    local started = os.clock()
    action()
    least = math.min(least, os.clock() - started)
  end
  return least
end

local most, folder, rng = math.tointeger(arg[1]) or 10000000, scratch.folder(), pacile.rng(1)
for _, rows in ipairs { most // 10, most } do
  local path = folder:path "scores.csv"
  local file = assert(io.open(path, "w"))
  file:write("kind,margin\n")
  for _ = 1, rows do
    local is_attack = rng:uniform() < 0.2
    file:write(("%s,%.4f\n"):format(is_attack and "attack" or "fine", rng:normal() + (is_attack and 1 or -1)))
  end
  file:close()
  local last, certificate
  local function reading(options)
    return best_of_three(function()
      for batch in assert(pacile.data.batches(path, options)) do
        last = batch
      end
    end)
  end
  local as_new = reading { target = "kind" }
  local as_known = reading { like = last }
  local certifying = best_of_three(function()
    certificate = select(2, assert(pacile.certify(path, { read = { target = "kind", score = "margin" },
      goal = { false_positive_rate = 0.01 } })))
  end)
  local peak = scratch.read("/proc/self/status"):match("VmHWM:%s*(%d+)") // 1024
  print(("%9d rows: certified in %.1f s, %.2f times reading a new file (%.1f s), %.2f times the fastest pass (%.1f s); "
    .. "peak %d MB, false-positive rate %.5f"):format(rows, certifying, certifying / as_new, as_new,
    certifying / as_known, as_known, peak, certificate.goal.measured))
end
folder:close()
