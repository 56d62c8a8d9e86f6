-- Prints the decoders' times and, with PACILE_DATA, how models trained for a loss compare with the Hamming model.
local argparse = require "argparse"
local comparisons = require "tests.support.loss_comparisons"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"

local parser = argparse("tests/bench/losses.lua")
parser:option("--seeds", "Average the comparisons over seeds 1 to this; 0 leaves them out.", "10", tonumber)
local seeds = parser:parse().seeds

local rng = pacile.rng(1)

local function random_tree(labels)
  local parents = {}
  for label = 1, labels do
    parents[label] = rng:integer(0, label - 1)
  end
  return pacile.loss.hierarchy { parents = parents }
end

-- The median of five rounds, in processor time.
local function seconds_a_row(loss, scores)
  local times = {}
  for round = 1, 5 do
    local start, rows = os.clock(), 0
    repeat
      rows = rows + loss:decode(scores):shape()
    until os.clock() - start > 0.03
    times[round] = (os.clock() - start) / rows
  end
  table.sort(times)
  return times[3]
end

print("| Decoder | µs a row, normal scores | µs a row, positive scores |\n|---|---|---|")
for _, case in ipairs {
  { "`hamming`, 6 labels", pacile.loss.hamming { labels = 6 } },
  { "`zero_one`, all sets of 6 labels", pacile.loss.zero_one { labels = 6 } },
  { "`multiclass`, 10 classes", pacile.loss.multiclass { classes = 10 } },
  { "`f1`, 14 labels", pacile.loss.f1 { labels = 14 } },
  { "`f1`, 100 labels", pacile.loss.f1 { labels = 100 } },
  { "`top_k`, 5 of 1,000 labels", pacile.loss.top_k { labels = 1000, k = 5 } },
  { "`hierarchy`, 10,000 labels", random_tree(10000) },
  { "`ndcg`, 100 items", pacile.loss.ndcg { items = 100 } },
  { "`permutation`, 5 items", pacile.loss.permutation { items = 5 } },
  { "`permutation`, 50 items", pacile.loss.permutation { items = 50 } },
} do
  local loss = case[2]
  local rows = math.max(50, 200000 // loss.dimension)
  print(("| %s | %.3g | %.3g |"):format(case[1], 1e6 * seconds_a_row(loss, rng:normal(rows, loss.dimension)),
    1e6 * seconds_a_row(loss, rng:uniform(rows, loss.dimension))))
end

if seeds > 0 and not public_sets.folder then
  io.stderr:write("Set PACILE_DATA to compare the models too.\n")
elseif seeds > 0 then
  print("\n| Data | Loss | Model trained for it | Hamming model | Seeds won | Certificate |\n|---|---|---|---|---|---|")
  for _, comparison in ipairs(comparisons) do
    local data, runs, wins = public_sets.read(comparison.set), {}, 0
    for seed = 1, seeds do
      runs[seed] = { comparisons.run(data, comparison.loss, seed) }
      wins = wins + (runs[seed][1] < runs[seed][2] and 1 or 0)
    end
    local own, hamming, bound = table.unpack(pacile.matrix.new(runs):column_means():row(1))
    print(("| %s | `%s` | %.3f | %.3f | %d of %d | %.3f |"):format(comparison.set, comparison.loss, own, hamming, wins,
      seeds, bound))
  end
end
