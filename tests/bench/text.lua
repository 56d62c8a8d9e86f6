-- Usage: text.lua LUA PYTHON BUILD [speed|scaling|certificates...]
-- Texts beside scikit-learn on banking77, the growth of time and memory, and the certificates on the public sets.
local export = require "pacile.model.export"
local json = require "pacile.support.json"
local measure = require "tests.bench.measure"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"
local scratch = require "tests.support.scratch"

local lua, python, folder = arg[1], arg[2], arg[3] .. "/bench"
local ROUNDS, SEEDS = tonumber(os.getenv("ROUNDS") or "3"), 5
local banking, saved = public_sets.path("text/banking77-train.csv"), folder .. "/banking.json"

local function run(format, ...)
  local command, start = format:format(...), measure.seconds()
  local output, errors, status = scratch.run("/usr/bin/time -f %M " .. command)
  assert(status == 0, command .. "\n" .. errors)
  local result = json.decode(output)
  result.seconds, result.megabytes = result.seconds or measure.seconds() - start, errors:match("(%d+)%s*$") / 1024
  return result
end

local function own(work)
  return run("%s tests/bench/text_work.lua %s %s %s", lua, work, scratch.quote(banking), saved)
end

local function peer(work)
  return run("%s tests/bench/text_peer.py %s %s", python, work, scratch.quote(banking))
end

local function command()
  return run("%s bin/pacile certify %s --target category --json --output %s", lua, scratch.quote(banking), saved)
end

local TIME_EXPORT = [[
local model, texts = dofile(arg[1]), dofile(arg[2])
local start = os.clock()
for _, text in ipairs(texts) do model.answer(text) end
print('{"seconds":' .. (os.clock() - start) / #texts .. "}")
]]

local function exported()
  local files = scratch.folder()
  local texts = export.chunk(assert(pacile.data.read(banking, { target = "category" })).texts)
  return run("luajit %s %s %s", files:write("time.lua", TIME_EXPORT),
    files:write("model.lua", assert(pacile.load(saved)):export()), files:write("texts.lua", texts))
end

local sections = {}

function sections.speed()
  local names = { "Learning and making the features", "`pacile certify`, whole process", "`model:answer`",
    "The exported model's answer, under LuaJIT" }
  local has_luajit, results = scratch.run("command -v luajit") ~= "", {}
  for round = 1, ROUNDS do
    results[round] = { { own "features", peer "features" }, { command(), peer "command" } }
    results[round][3] = { own "answer", peer "answer" }
    results[round][4] = has_luajit and { exported(), results[round][3][2] } or nil
  end
  print("| Work | pacile, ms | Peer, ms | Ratio | pacile, MB | Peer, MB |\n|---|---|---|---|---|---|")
  for row, last in ipairs(results[ROUNDS]) do
    local ours, theirs, ratios = {}, {}, {}
    for round, result in ipairs(results) do
      ours[round], theirs[round] = result[row][1].seconds, result[row][2].seconds
      ratios[round] = theirs[round] / ours[round]
    end
    print(("| %s | %.4g | %.4g | %.1f× | %.0f | %.0f |"):format(names[row], 1e3 * measure.median(ours),
      1e3 * measure.median(theirs), measure.median(ratios), last[1].megabytes, last[2].megabytes))
  end
  print(("\nThe model takes %.1f MB, and loads in %.2f s.\n"):format(#scratch.read(saved) / 1e6, own("load").seconds))
end

function sections.scaling()
  local once, tenfold = own "once", own "tenfold"
  print(("Ten times the text takes %.1f times the time (%.1f s) and %.1f times the memory (%.0f MB).\n"):format(
    tenfold.seconds / once.seconds, tenfold.seconds, tenfold.megabytes / once.megabytes, tenfold.megabytes))
end

function sections.certificates()
  print("| Set | Held-out loss | Certificate |\n|---|---|---|")
  for _, set in ipairs {
    { "sms.tsv", { target = 1, header = false, quote = false } },
    { "banking77-train.csv", { target = "category" } },
    { "goemotions-train.tsv", { tags = 2, text = 1, ignore = 3, header = false } },
  } do
    local data, loss, bound = assert(pacile.data.read(public_sets.path("text/" .. set[1]), set[2])), 0, 0
    for seed = 1, SEEDS do
      local _, certificate = pacile.certify(data, { seed = seed })
      loss, bound = loss + certificate.empirical_risk / SEEDS, bound + certificate.bound / SEEDS
    end
    print(("| %s | %.4f | %.4f |"):format(set[1], loss, bound))
  end
end

io.stdout:setvbuf("line")
assert(os.execute("mkdir -p " .. folder))
for _, name in ipairs(#arg > 3 and { table.unpack(arg, 4) } or { "speed", "scaling", "certificates" }) do
  sections[name]()
end
