-- Usage: tables.lua SEEDS [SET...], or tables.lua memory
-- Prints what the default gives on the public tables, or the memory in which it certifies two million rows.
local measure = require "tests.bench.measure"
local pacile = require "pacile"
local table_sets = require "tests.bench.table_sets"

local NAMES = { "titanic", "german", "phoneme", "mammography", "wine", "adult", "diamonds", "housing", "prices" }
local MOST_SEEDS_WHEN_LARGE = 3

-- It also keeps the longest wait for a report of progress.
local function timed_certify(data, seed)
  local start = measure.seconds()
  local last, wait = start, 0
  local function progress()
    wait, last = math.max(wait, measure.seconds() - last), measure.seconds()
  end
  local model = pacile.certify(data, { seed = seed, progress = progress })
  progress()
  return model, last - start, wait
end

local function microseconds_a_row(model, data)
  local rows = data.x:select_rows { table.unpack(pacile.rng(1):permutation(data:size()), 1, 500) }:to_table()
  return 1e6 / #rows * measure.time(function()
    for _, row in ipairs(rows) do
      model:predict_one(row)
    end
  end)
end

local function print_row(name, seeds)
  local data, results, model = table_sets.read(name), {}, nil
  for seed = 1, data:size() > 20000 and math.min(seeds, MOST_SEEDS_WHEN_LARGE) or seeds do
    local seconds, wait
    model, seconds, wait = timed_certify(data, seed)
    results[seed] = { model.certificate.bound, model.certificate.empirical_risk, seconds, #model:encode() / 1e6, wait }
  end
  local table_of, ridge = pacile.matrix.new(results), pacile.learner.ridge { lambda = 1e-3 }:fit(data)
  local means = table_of:column_means():row(1)
  print(("| %s | %.4g | %.4g | %.2f | %.1f | %.2f | %.1f | %.1f |"):format(name, means[1], means[2], means[3],
    table_of:select_columns({ 4 }):max(), table_of:select_columns({ 5 }):max(), microseconds_a_row(model, data),
    microseconds_a_row(ridge, data)))
end

io.stdout:setvbuf("line")
if arg[1] == "memory" then
  local rows, columns = 2000000, 20
  local data = table_sets.generated(rows, columns)
  measure.reset_peak()
  local _, seconds, wait = timed_certify(data, 1)
  return print(("%d rows × %d: %.0f s, %.2f times the size of x at the peak, %.2f s between reports at most"):format(
    rows, columns, seconds, measure.memory() * 2 ^ 20 / (8 * rows * columns), wait))
end
print("| Table | Bound | Measured | Seconds | Largest model, MB | Longest wait, s | One row, µs | Ridge's, µs |")
print(("|---"):rep(8) .. "|")
for _, name in ipairs(arg[2] and { table.unpack(arg, 2) } or NAMES) do
  print_row(name, math.tointeger(arg[1]))
end
