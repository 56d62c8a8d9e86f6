-- Streaming: its certificates beside those in memory, its time and memory as the rows grow, and two ranks beside one.
-- Usage: make bench-stream [PARTS="certificates size ranks"]. SEEDS, SETS, SIZES and RANK_ROWS change the defaults.
local mpirun = require "tests.mpi.ranks"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local DATA, SEEDS = os.getenv "PACILE_DATA", tonumber(os.getenv "SEEDS") or 5

local SETS = {
  { name = "adult", file = "tables/adult-train.csv", read = { target = -1 } },
  { name = "diamonds", file = "tables/diamonds.csv", read = { target = "cut" } },
  { name = "tmc2007-500", file = "tmc2007-500.arff", read = {} },
  { name = "banking77", file = "text/banking77-train.csv", read = { target = "category" } },
  { name = "conll2000", file = "sequences/conll2000-train.txt", read = {} },
}

-- The last column chooses on a quarter of the rows, so that the model has to be fitted by passes.
local function certificates()
  print(("%-12s %10s %10s %7s %10s %7s"):format("mean bound", "in memory", "streamed", "ratio", "by passes", "ratio"))
  for _, set in ipairs(SETS) do
    local path, means = ("%s/%s"):format(assert(DATA, "set PACILE_DATA"), set.file), { 0, 0, 0 }
    local data = (os.getenv "SETS" or set.name):find(set.name, 1, true) and assert(pacile.data.read(path, set.read))
    for seed = 1, data and SEEDS or 0 do
      for index, run in ipairs {
        { data, { seed = seed } },
        { path, { seed = seed, read = set.read } },
        { path, { seed = seed, read = set.read, sample_rows = data:size() // 4 } },
      } do
        means[index] = means[index] + select(2, assert(pacile.certify(run[1], run[2]))).bound / SEEDS
      end
    end
    if data then
      print(("%-12s %10.4f %10.4f %7.3f %10.4f %7.3f"):format(set.name, means[1], means[2], means[2] / means[1],
        means[3], means[3] / means[1]))
    end
  end
end

-- A row is four pieces of five numbers, drawn from pools. Its class has a linear part, a product, a step and noise.
local function generate(path, rows, seed)
  local rng, pools, file = pacile.rng(seed or 1), {}, assert(io.open(path, "wb"))
  for piece = 1, 4 do
    pools[piece] = rng:normal(1 << 16, 5):to_table()
    for _, cells in ipairs(pools[piece]) do
      cells.text = ("%.3f,%.3f,%.3f,%.3f,%.3f,"):format(table.unpack(cells))
    end
  end
  for column = 1, 20 do
    file:write("x", column, ",")
  end
  file:write "class\n"
  for _ = 1, rows do
    local a, b, c, d = pools[1][rng:integer(1, 1 << 16)], pools[2][rng:integer(1, 1 << 16)],
      pools[3][rng:integer(1, 1 << 16)], pools[4][rng:integer(1, 1 << 16)]
    local score = a[1] + 0.5 * b[1] + a[2] * c[1] + (d[1] > 0.5 and 1 or -0.5) + 0.5 * rng:normal()
    file:write(a.text, b.text, c.text, d.text, score > 0 and "yes\n" or "no\n")
  end
  assert(file:close())
  return path
end

local JOB = [[
local core, certify = require "pacile.core", require "pacile.certify"
local comm, started = require "pacile.support.communicator".new(%s), core.runtime.seconds()
local rounds, sent_before, sent_after = 0, nil, 0
local model, certificate = assert(certify.run({ %s }, certify.settings({ read = { target = "class" },
  progress = function(report)
    if report.stage == "boosting trees" and not report.total and (sent_before or comm.sent > 0 and comm.rank > 0) then
      rounds, sent_before, sent_after = report.done, sent_before or comm.sent, comm.sent
    end
  end }, true), { comm = comm }))
local peak, names = io.open "/proc/self/status":read "a":match "VmHWM:%%s*(%%d+)", {}
for index, member in ipairs(model.report.members) do
  names[index] = member.name .. (member.rounds and "/" .. member.rounds or "")
end
if comm.rank == comm.size - 1 then
  print(core.runtime.seconds() - started, os.clock(), peak * 1024, certificate.bound,
    rounds > 0 and (sent_after - sent_before) // rounds or 0, comm.sent, table.concat(names, "+"))
end
]]

local function run_job(paths, ranks)
  local list = ("%q, "):rep(#paths):format(table.unpack(paths))
  local output, errors, status = scratch.run(("OPENBLAS_NUM_THREADS=1 %s %s -e %s"):format(
    ranks and mpirun(ranks) or "", scratch.lua, scratch.quote(JOB:format(ranks ~= nil, list))))
  assert(status == 0, errors)
  local result, words = {}, output:gmatch "%S+"
  for _, name in ipairs { "seconds", "cpu", "peak", "bound", "round_bytes", "bytes", "members" } do
    local word = words()
    result[name] = tonumber(word) or word
  end
  return result
end

local function size()
  print(("%10s %8s %8s %14s %8s %7s  %s"):format("rows", "seconds", "CPU", "CPU/million", "peak MB", "bound",
    "members"))
  for word in (os.getenv "SIZES" or "2e6 5e6 10e6"):gmatch "%S+" do
    local folder, rows = scratch.folder(), math.floor(tonumber(word))
    local result = run_job { generate(folder:path "rows.csv", rows) }
    print(("%10d %8.1f %8.1f %14.1f %8.0f %7.4f  %s"):format(rows, result.seconds, result.cpu, result.cpu / rows * 1e6,
      result.peak / 1e6, result.bound, result.members))
    folder:close()
  end
end

local function ranks()
  local folder, half = scratch.folder(), math.floor(tonumber(os.getenv "RANK_ROWS" or 5e6) / 2)
  local paths = { generate(folder:path "1.csv", half, 1), generate(folder:path "2.csv", half, 2) }
  local one, two = run_job(paths, 1), run_job(paths, 2)
  print(("one rank %.1f s, two ranks %.1f s: %.2f times as fast; bounds %.6f and %.6f; %s"):format(one.seconds,
    two.seconds, one.seconds / two.seconds, one.bound, two.bound, two.members))
  print(("peak memory %.0f MB in one rank, and %.0f MB in the second of two"):format(one.peak / 1e6, two.peak / 1e6))
  print(("the second rank sent %.1f MB in all, and %.2f MB in a round of trees"):format(two.bytes / 1e6,
    two.round_bytes / 1e6))
end

local PARTS = { certificates = certificates, size = size, ranks = ranks }
io.stdout:setvbuf "line"
for _, name in ipairs(arg[1] and arg or { "certificates", "size", "ranks" }) do
  assert(PARTS[name], "the parts are certificates, size and ranks")()
end
