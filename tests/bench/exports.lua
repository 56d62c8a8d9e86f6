-- Usage: exports.lua PYTHON [NAME...]
-- Each export's size, time to load and time for a row; and for two of them, a peer's time for a row.
local export = require "pacile.model.export"
local measure = require "tests.bench.measure"
local public_sets = require "tests.support.public_sets"
local real_models = require "tests.support.real_models"
local scratch = require "tests.support.scratch"

local ROUNDS = 3
local SHOWN = { "linear", "trees", "adult", "kernel", "forest", "sms", "banking77", "snips", "conll2000" }
local PEERS = {
  trees = { { "trees", "LightGBM's Booster.predict" } },
  sms = {
    { "grams", "scikit-learn's pipeline on words, pairs and character n-grams" },
    { "words", "scikit-learn's pipeline on words alone" },
  },
}

-- The medians of the load time, the memory and the time for a row.
local function medians(command)
  local loading, memory, row = {}, {}, {}
  for round = 1, ROUNDS do
    loading[round], memory[round], row[round] = measure.numbers_from(command)
  end
  return 1e3 * measure.median(loading), measure.median(memory), 1e6 * measure.median(row)
end

local function beside_peer(name, command, peer_name, peer_title)
  local own, peer, ratios = {}, {}, {}
  for round = 1, ROUNDS do
    own[round] = select(3, measure.numbers_from(command))
    peer[round] = measure.numbers_from(("%s tests/bench/export_peers.py %s %s"):format(arg[1],
      scratch.quote(public_sets.folder), peer_name))
    ratios[round] = peer[round] / own[round]
  end
  return ("%s: %.1f µs a row under LuaJIT, and %.1f µs by %s: %.1f×"):format(name, 1e6 * measure.median(own),
    1e6 * measure.median(peer), peer_title, measure.median(ratios))
end

io.stdout:setvbuf("line")
print "| Export | File, MB | LuaJIT: MB | load, ms | row, µs | Lua 5.1: load, ms | row, µs | 5.4: load, ms | row, µs |"
print "|---|---|---|---|---|---|---|---|---|"
local folder, comparisons = scratch.folder(), {}
for _, case in ipairs(real_models.named(arg[2] and { table.unpack(arg, 2) } or SHOWN)) do
  local model, rows = real_models.prepare(case)
  local text = model:export()
  local script = (" tests/bench/exported_row.lua %s %s"):format(scratch.quote(folder:write("model.lua", text)),
    scratch.quote(folder:write("rows.lua", export.chunk(table.move(rows, 1, math.min(#rows, 2000), 1, {})))))
  local loading, memory, row = medians("luajit" .. script)
  local line = ("| %s | %.2f | %.1f | %.1f | %.1f |"):format(case[1], #text / 1e6, memory, loading, row)
  for _, engine in ipairs { "lua5.1", "lua5.4" } do
    local times = { medians(engine .. script) }
    line = line .. (" %.1f | %.0f |"):format(times[1], times[3])
  end
  print(line)
  for _, peer in ipairs(PEERS[case[1]] or {}) do
    comparisons[#comparisons + 1] = beside_peer(case[1], "luajit" .. script, table.unpack(peer))
  end
end
print("\n" .. table.concat(comparisons, "\n"))
