-- Usage: outputs.lua [ROWS]
-- The processor time and the peak memory of a goal on a stream of given scores, beside the time to read it in batches.
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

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
  local started, counted = os.clock(), 0
  for batch in assert(pacile.data.batches(path, { target = "kind" })) do
    counted = counted + batch:size()
  end
  local reading = os.clock() - started
  local _, certificate = assert(pacile.certify(path, { read = { target = "kind", score = "margin" },
    goal = { false_positive_rate = 0.01 } }))
  local certifying = os.clock() - started - reading
  local peak = scratch.read("/proc/self/status"):match("VmHWM:%s*(%d+)") // 1024
  print(("%9d rows: read in %.1f s, certified in %.1f s (%.1f times), peak %d MB, false-positive rate %.5f"):format(
    counted, reading, certifying, certifying / reading, peak, certificate.goal.measured))
end
folder:close()
