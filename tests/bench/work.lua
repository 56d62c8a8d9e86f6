-- Usage: work.lua FOLDER ROW, or work.lua FOLDER prepare
-- pacile's side of each row of the benchmark. Prints the median time, the peak memory and an answer as JSON.
local batches = require "pacile.data.batches"
local json = require "pacile.support.json"
local layout = require "pacile.data.layout"
local measure = require "tests.bench.measure"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"
local scratch = require "tests.support.scratch"
local split = require "pacile.data.split"

local folder, row = arg[1], arg[2]
local learner = pacile.learner

local function dense_data()
  local rng, rows = pacile.rng(1), 200000
  local x = rng:normal(rows, 200)
  local loss = pacile.loss.hamming { labels = 20 }
  return pacile.data.new { x = x, y = loss:decode((x * rng:normal(200, 41)):add_scaled(rng:normal(rows, 41), 5)) }
end

local function load(name)
  local bytes = scratch.read(("%s/%s.bin"):format(folder, name))
  local rows, columns, start = string.unpack("<dd", bytes)
  return pacile.matrix.unpack(bytes:sub(start), rows, columns)
end

local function standard_emotions(bias)
  local data = public_sets.read("emotions")
  local x = pacile.features.standardize {}:fit(data.x)(data.x)
  return pacile.data.new { x = bias and pacile.features.bias {}:fit(x)(x) or x, y = data.y }
end

local function first_label_scores(model, data)
  local scores = model:scores(data.x:select_rows { 1, 2, 3, 4, 5 })
  return (scores * -math.sqrt(#data.label_names)):column(3)
end

local function fitting(made, data)
  return function()
    return made:fit(data)
  end, function(model)
    return first_label_scores(model, data)
  end
end

local function checksum(data)
  return { data.x:get(1, 1), data.x:get(2417, 103), data.x:norm(), data.y:sum() }
end

local PAPER = { alpha = 0.5, t = 0.5, kappa = 22, posterior = "wide" }
local function paper(settings)
  return require("pacile.support.check").merge(PAPER, settings)
end

-- Each returns the work, and what turns its result into the answer.
local ROWS = {}

function ROWS.dense_ridge()
  return fitting(learner.ridge { lambda = 1e-3 }, pacile.data.new { x = load("dense_x"), y = load("dense_y") })
end

function ROWS.sparse_ridge()
  return fitting(learner.ridge { lambda = 1e-3, intercept = false }, public_sets.read("bibtex"))
end

function ROWS.leave_one_out()
  local data, lambdas = standard_emotions(), {}
  for step = 0, 12 do
    lambdas[step + 1] = 10 ^ (step / 2 - 5)
  end
  return function()
    return pacile.estimator.ridge { x = data.x, targets = data.y, lambda = lambdas }
  end, function(estimator)
    return { estimator.lambda, table.unpack(estimator:scores(data.x):row(1)) }
  end
end

function ROWS.kernel_ridge()
  local settings = { kernel = pacile.kernel.rbf { gamma = 0.1 }, lambda = 1e-4, intercept = false }
  return fitting(learner.kernel_ridge(settings), public_sets.read("scene"))
end

function ROWS.algorithm_1()
  local schedule = pacile.schedule.constant { rate = 1e-4 }
  return fitting(learner.relaxed(paper { schedule = schedule, steps = 2000, tolerance = 0 }), standard_emotions(true))
end

function ROWS.algorithm_2()
  local schedule = pacile.schedule.constant { rate = 1e-4 }
  local settings = paper { schedule = schedule, steps = 50, samples = 20, tolerance = 0, average = false }
  return fitting(learner.score_function(settings), standard_emotions(true)), function(model)
    return { model.weights:norm() }
  end
end

function ROWS.sampling()
  local data = standard_emotions(true)
  local model = learner.relaxed(PAPER):fit(data)
  return function()
    return model:sample(data.x, { draws = 1000 })
  end, function(samples)
    local wrong = 0
    for _, sample in ipairs(samples) do
      wrong = wrong + (sample - data.y):count_nonzero()
    end
    return { wrong / (1000 * 593 * 6) }
  end
end

ROWS.folded_sampling = ROWS.sampling

-- The time is for 1,000 calls.
function ROWS.predict_one()
  local data = public_sets.read("emotions")
  local model, cells = learner.ridge { lambda = 0.01 }:fit(data), data.x:row(1)
  return function()
    local labels
    for _ = 1, 1000 do
      labels = model:predict_one(cells)
    end
    return labels
  end, function(labels)
    return labels
  end
end

-- The default scales its rows as it likes, so the answer is the model's loss.
function ROWS.predict_one_linear()
  local data = public_sets.read("emotions")
  local model, cells = pacile.certify(data, { kernel = "linear" }), data.x:row(1)
  return function()
    for _ = 1, 1000 do
      model:predict_one(cells)
    end
  end, function()
    return { model:risk(data) }
  end
end

function ROWS.read_csv()
  return function()
    return assert(pacile.data.read(folder .. "/yeast.csv", { labels = -14 }))
  end, checksum
end

function ROWS.read_arff()
  return function()
    return public_sets.read("yeast")
  end, checksum
end

function ROWS.read_jsonl()
  return function()
    return assert(pacile.data.read(folder .. "/log.jsonl", { target = "verdict" }))
  end, function(data)
    local bytes = data.x:select_columns { layout.positions(data.feature_names)["request.bytes"] }
    return { data:size(), bytes:sum(), data.y:sum() - data:size() }
  end
end

-- A gateway's log, with dates, a nested object and a list.
local function write_log(path)
  local rng, lines = pacile.rng(1), {}
  local function any_of(...)
    return (select(rng:integer(1, select("#", ...)), ...))
  end
  for line = 1, 500000 do
    lines[line] = json.encode {
      at = os.date("!%Y-%m-%dT%H:%M:%SZ", 1700000000 + line),
      request = { method = any_of("GET", "POST", "PUT"), bytes = rng:integer(1, 9999),
        seconds = rng:integer(1, 999) / 1000 },
      status = any_of(200, 404, 500),
      country = any_of("BR", "DE", "FR", "IN", "JP", "US"),
      flags = any_of({}, { "tls" }, { "tls", "cached" }),
      verdict = any_of("attack", "ok"),
    }
  end
  scratch.write(path, table.concat(lines, "\n") .. "\n")
end

-- The same inputs for the peers: each matrix as its shape and cells, and yeast as CSV.
local function prepare()
  write_log(folder .. "/log.jsonl")
  local function save(name, x)
    scratch.write(("%s/%s.bin"):format(folder, name), string.pack("<dd", x:shape()) .. x:pack())
  end
  local sets = { dense = dense_data(), standard = standard_emotions(true) }
  for _, name in ipairs { "bibtex", "emotions", "scene" } do
    sets[name] = public_sets.read(name)
  end
  for name, data in pairs(sets) do
    save(name .. "_x", data.x)
    save(name .. "_y", data.y)
  end
  -- The rows that a certificate learns from, and then those that it holds out.
  local rows = batches.of(sets.emotions)
  local made = split.new(rows, 1, function() return 0.5 end)
  save("order", pacile.matrix.join { { made:training(rows.whole) }, { made:held_out(rows.whole) } })
  save("posterior_mean", learner.relaxed(PAPER):fit(sets.standard).weights)
  local yeast = public_sets.read("yeast")
  local header = table.concat(yeast.feature_names, ",") .. "," .. table.concat(yeast.label_names, ",")
  scratch.write(folder .. "/yeast.csv", header .. scratch.read(public_sets.path("yeast.arff")):match("@data(.*)"))
end

if row == "prepare" then
  return prepare()
end
local work, answer = ROWS[row]()
measure.reset_peak()
local seconds, result = measure.time(work)
print(json.encode { seconds = seconds, megabytes = measure.memory(), answer = answer(result) })
