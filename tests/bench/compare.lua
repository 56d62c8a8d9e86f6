-- Usage: compare.lua LUA PYTHON BUILD [ROW...]
-- Runs pacile and its peer in turn on each row, each in a process of its own, checks that their answers agree,
-- and prints the median of the rounds' ratios.
local json = require "pacile.support.json"
local measure = require "tests.bench.measure"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"
local scratch = require "tests.support.scratch"

local lua, python, build = arg[1], arg[2], arg[3]
local folder, ROUNDS = build .. "/bench", 5

local function output_of(command)
  local output, errors, status = scratch.run(command)
  assert(status == 0, command .. "\n" .. errors)
  return json.decode(output), errors
end

local function script(interpreter, file)
  return function(row)
    return (output_of(("%s tests/bench/%s %s %s"):format(interpreter, file, folder, row)))
  end
end
local own_side, peer_side = script(lua, "work.lua"), script(python, "peers.py")

-- A whole process, from outside. The shell's loop keeps its own start-up out of a run this short.
local function process(command, repeats)
  return function()
    local result, errors = output_of("/usr/bin/time -f %M " .. command)
    local peak = errors:match("(%d+)%s*$")
    local start = measure.seconds()
    os.execute(("for run in %s; do %s > /dev/null 2>&1; done"):format(("x "):rep(repeats), command))
    return { seconds = (measure.seconds() - start) / repeats, megabytes = peak / 1024, answer = { result.bound } }
  end
end

local emotions = scratch.quote(public_sets.path("emotions.arff"))

-- Sampled answers agree within their noise, and the two certificates within what their tuning changes.
local ROWS = {
  { "dense_ridge", "Ridge with intercept, dense 200,000 × 200, 20 labels" },
  { "sparse_ridge", "Ridge on bibtex, sparse, no intercept" },
  { "leave_one_out", "Ridge on emotions, 13 values of λ by leave-one-out" },
  { "kernel_ridge", "RBF kernel ridge on scene" },
  { "algorithm_1", "Algorithm 1, 2,000 steps on emotions" },
  { "algorithm_2", "Algorithm 2, 50 steps with M = 20 on emotions", tolerance = 0.1 },
  { "sampling", "1,000 sampled predictions of emotions", tolerance = 0.01 },
  { "folded_sampling", "The same, when NumPy also folds each label's two rows into one", tolerance = 0.01 },
  { "predict_one", "1,000 calls of `predict_one` on emotions" },
  { "predict_one_linear", "The same, certified with the linear kernel", tolerance = 0.2, is_loss = true },
  { "read_csv", "Reading yeast as CSV" },
  { "read_jsonl", "Reading a nested log of 500,000 JSON Lines" },
  { "read_arff", "Reading yeast.arff" },
  {
    "command",
    "`pacile certify --kernel linear` on emotions, whole process",
    tolerance = 0.1,
    own = process(("%s bin/pacile certify %s --kernel linear --json"):format(lua, emotions), 30),
    peer = process(("%s tests/bench/certify_script.py %s %s/order.bin"):format(python, emotions, folder), 2),
  },
}

-- The trees' held-out log loss may be 2% above LightGBM's at most.
for _, row in ipairs {
  { "trees_adult", "100 rounds of 31 leaves on adult" },
  { "trees_diamonds", "The same on diamonds, 5 classes" },
  { "trees_million", "The same on a million generated rows × 28" },
  { "trees_adult_row", "1,000 calls of `predict_one` on adult's trees" },
  { "trees_adult_row_c", "The same, beside LightGBM's fast C call" },
  { "trees_adult_named_c", "The same, with the 14 columns by name" },
  { "trees_adult_matrix_c", "The same, with the row in a matrix" },
} do
  row.own, row.peer = script(lua, "tree_work.lua"), script(python, "tree_peers.py")
  row.tolerance, row.is_loss = 0.02, true
  ROWS[#ROWS + 1] = row
end
ROWS[#ROWS + 1] = {
  "default_adult",
  "`pacile certify` on adult, whole process",
  tolerance = 0.1,
  own = process(("%s bin/pacile certify %s --target=-1 --json"):format(lua,
    scratch.quote(public_sets.path("tables/adult-train.csv"))), 1),
  peer = process(("%s tests/bench/tree_peers.py %s default_adult"):format(python, folder), 1),
}

local function assert_agreement(row, own, peer)
  assert(#own > 0 and #own == #peer, row[1] .. ": the answers differ in length")
  for index, value in ipairs(peer) do
    local agree = math.abs(own[index] - value) <= (row.tolerance or 1e-8) * math.max(math.abs(value), 1e-3)
    agree = agree or row.is_loss and own[index] < value
    assert(agree, ("%s: pacile answers %.12g, and its peer %.12g"):format(row[1], own[index], value))
  end
end

local function compare(row)
  local ratios, own_times, peer_times, of_syrk, own, peer = {}, {}, {}, {}, nil, nil
  for round = 1, ROUNDS do
    own, peer = (row.own or own_side)(row[1]), (row.peer or peer_side)(row[1])
    assert_agreement(row, own.answer, peer.answer)
    ratios[round], own_times[round], peer_times[round] = peer.seconds / own.seconds, own.seconds, peer.seconds
    of_syrk[round] = row[1] == "dense_ridge" and output_of(build .. "/bare_syrk").seconds / own.seconds or nil
  end
  print(("| %s | %.4g | %.4g | %.1f× | %.0f | %.0f |"):format(row[2], 1e3 * measure.median(own_times),
    1e3 * measure.median(peer_times), measure.median(ratios), own.megabytes, peer.megabytes))
  return #of_syrk > 0 and measure.median(of_syrk) or nil
end

io.stdout:setvbuf("line")
assert(os.execute(("mkdir -p %s && %s tests/bench/work.lua %s prepare"):format(folder, lua, folder)))
local info, peers = pacile.info(), peer_side("versions")
assert(info.threads == peers.threads, "pacile and its peers must use the same number of threads")
print(("pacile: %s; %s vector code; %d threads\npeers: %s\n"):format(info.blas, info.vector, info.threads, peers.text))
print("| Work | pacile, ms | Peer, ms | Ratio | pacile, MB | Peer, MB |\n|---|---|---|---|---|---|")
local chosen, of_syrk = " " .. table.concat(arg, " ", 4) .. " ", nil
for _, row in ipairs(ROWS) do
  if #arg == 3 or chosen:find(" " .. row[1] .. " ", 1, true) then
    of_syrk = compare(row) or of_syrk
  end
end
if of_syrk then
  print(("\nThe large dense fit runs at %.0f%% of the speed of a bare dsyrk."):format(100 * of_syrk))
end
