-- Usage: outputs.lua [ROWS]
-- The processor time and the peak memory of a goal on a stream of given scores, beside the time to read it in batches.
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local READ = { target = "kind", score = "margin" }
local METHODS, REGIONS = { "GET", "POST" }, { "north", "south", "east", "west", "islands" }
-- Reading is fastest on the first, which has nothing but the answer and the score.
local FILES = {
  { header = "kind,margin", line = function(kind, margin)
    return ("%s,%.4f\n"):format(kind, margin)
  end },
  { header = "method,region,kind,guess,margin", line = function(kind, margin, rng)
    return ("%s,%s,%s,%s,%.4f\n"):format(METHODS[rng:integer(1, #METHODS)], REGIONS[rng:integer(1, #REGIONS)], kind,
      margin > 0 and "attack" or "fine", margin)
  end },
}

local function timed(action)
  local started = os.clock()
  action()
  return os.clock() - started
end

local function measure(path, shape, rows)
  local file, rng = assert(io.open(path, "w")), pacile.rng(1)
  file:write(shape.header, "\n")
  for _ = 1, rows do
    local is_attack = rng:uniform() < 0.2
    file:write(shape.line(is_attack and "attack" or "fine", rng:normal() + (is_attack and 1 or -1), rng))
  end
  file:close()
  local reading, certifying, certificate = math.huge, math.huge, nil
  for _ = 1, 3 do
    reading = math.min(reading, timed(function()
      local count = 0
      for batch in assert(pacile.data.batches(path, READ)) do
        count = count + batch:size()
      end
      assert(count == rows)
    end))
    certifying = math.min(certifying, timed(function()
      certificate = select(2, assert(pacile.certify(path, { read = READ, goal = { false_positive_rate = 0.01 } })))
    end))
  end
  print(("| %s | %d | %.1f | %.1f | %.2f× | %d | %.5f |"):format(shape.header, rows, certifying, reading,
    certifying / reading, scratch.read("/proc/self/status"):match("VmHWM:%s*(%d+)") // 1024, certificate.goal.measured))
end

local most, folder = math.tointeger(arg[1]) or 10000000, scratch.folder()
print("| Columns | Rows | Certifying, s | Reading, s | Ratio | Peak so far, MB | False-positive rate |")
print(("|---"):rep(7) .. "|")
for _, rows in ipairs { most // 10, most } do
  for _, shape in ipairs(FILES) do
    measure(folder:path "scores.csv", shape, rows)
  end
end
folder:close()
