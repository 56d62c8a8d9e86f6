-- Usage: gzip.lua BUILD
-- Reading gzipped CSV, against zcat plus a plain read; and the peak memory of batches at ten times the size.
local measure = require "tests.bench.measure"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"
local scratch = require "tests.support.scratch"

local folder, ROUNDS = arg[1] .. "/bench", 7

local function run(command)
  assert(os.execute(command), command)
end

local function seconds(work, ...)
  collectgarbage()
  local start = measure.seconds()
  work(...)
  return measure.seconds() - start
end

local function read(path)
  return assert(pacile.data.read(path, { target = -1 }))
end

---The rows of a public table, so many times over, plain and packed.
local function repeated(name, times)
  local first, rest = scratch.read(public_sets.path("tables/" .. name)):match("^(.-\n)(.*[^\n])")
  local path = scratch.write(("%s/%d-%s"):format(folder, times, name), first .. (rest .. "\n"):rep(times))
  run("gzip -kf " .. scratch.quote(path))
  return path
end

local function peak_in_batches(path)
  local script = ("for _ in assert(require('pacile').data.batches(%q, { target = -1, rows = 1000 })) do end "
    .. "print((require('tests.bench.measure').memory()))"):format(path)
  return tonumber((scratch.run(scratch.lua .. " -e " .. scratch.quote(script))))
end

run("mkdir -p " .. scratch.quote(folder))
print("| Gzipped CSV | Read, ms | `zcat`, ms | Plain read, ms | Ratio to their sum | Batches: once, MB | Ten times |")
print("|---|---|---|---|---|---|---|")
for _, name in ipairs { "adult-train.csv", "electricity.csv" } do
  local path, small = repeated(name, 10), repeated(name, 1)
  assert(read(path).x == read(path .. ".gz").x)
  local packed, zcat, plain, ratios = {}, {}, {}, {}
  for round = 1, ROUNDS do
    packed[round], plain[round] = seconds(read, path .. ".gz"), seconds(read, path)
    zcat[round] = seconds(run, ("gzip -dc %s.gz > /dev/null"):format(scratch.quote(path)))
    ratios[round] = packed[round] / (zcat[round] + plain[round])
  end
  print(("| %s, ten times over | %.0f | %.0f | %.0f | %.2f | %.0f | %.0f |"):format(name, 1e3 * measure.median(packed),
    1e3 * measure.median(zcat), 1e3 * measure.median(plain), measure.median(ratios), peak_in_batches(small .. ".gz"),
    peak_in_batches(path .. ".gz")))
end
