-- Usage: sequences.lua LUA PYTHON BUILD [accuracy] [speed]
-- The chain's errors on the public sets, and its speed beside python-crfsuite, each side in a process of its own.
-- Both use one thread, so the times are of the processor.
local json = require "pacile.support.json"
local measure = require "tests.bench.measure"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"
local scratch = require "tests.support.scratch"

local lua, python, build = arg[1], arg[2], arg[3]

local function path(set, part)
  return public_sets.path("sequences/" .. set:format(part))
end

local function own_side(set)
  local start = os.clock()
  local model = pacile.learner.chain({}):fit(assert(pacile.data.read(path(set, "train"))))
  assert(model:save(build .. "/chain.json"))
  local result = { training = os.clock() - start, megabytes = measure.memory() }
  local test = assert(pacile.data.read(path(set, "test"), { like = model }))
  local times = {}
  for round = 1, 3 do
    start = os.clock()
    model:predict(test)
    times[round] = os.clock() - start
  end
  result.tagging, result.loss = measure.median(times), model:risk(test)
  print(json.encode(result))
end

local function run(...)
  local output, errors, status = scratch.run(table.concat({ ... }, " "))
  assert(status == 0, errors)
  return json.decode(output)
end

local function speed()
  if not io.open(path("conll2000-%s.txt", "train")) then
    return print("\nThe sequences are left out: see docs/benchmarks.md for their files.")
  end
  print()
  print("| Set | Trainer | Token loss, % | File to model, s | Ratio | Peak MB | Tagging, ms | Ratio |")
  print("|---|---|---|---|---|---|---|---|")
  for _, set in ipairs { "conll2000-%s.txt", "snips-%s.txt" } do
    local own = run(lua, arg[0], lua, python, build, "own", set)
    local function show(name, result)
      print(("| %s | %s | %.2f | %.1f | %.1f× | %.0f | %.0f | %.1f× |"):format(set:match("%w+"), name,
        100 * result.loss,
        result.training, result.training / own.training, result.megabytes, 1e3 * result.tagging,
        result.tagging / own.tagging))
    end
    show("pacile", own)
    for algorithm in (os.getenv("TRAINERS") or "ap lbfgs"):gmatch("%S+") do
      show("CRFsuite, " .. algorithm, run(python, "tests/bench/sequence_peer.py", algorithm,
        scratch.quote(path(set, "train")), scratch.quote(path(set, "test")), build .. "/chain.crfsuite"))
    end
  end
end

local function handwriting()
  local lines = scratch.read(path("ocr.csv"))
  -- Some copies have a column of folds that their header leaves out.
  local header, first = lines:match("([^\n]*)\n([^\n]*)")
  local has_folds = select(2, first:gsub(",", "")) > select(2, header:gsub(",", ""))
  local all = assert(pacile.data.parse(has_folds and (lines:gsub(",", ",fold,", 1)) or lines,
    { format = "csv", sequence = "word", target = "letter", ignore = has_folds and "fold" or nil }))
  local order = pacile.rng(1):permutation(all:size())
  return all:select(table.move(order, 1, 4251, 1, {})), all:select(table.move(order, 4252, #order, 1, {}))
end

local function accuracy()
  print("| Set | Token loss, % | Span F1 under the span loss | Bound on the training file, % |\n|---|---|---|---|")
  for _, set in ipairs { "conll2000-%s.txt", "snips-%s.txt", "wnut17-%s.txt", "fr_sequoia-ud-%s.conllu", "ocr" } do
    local train, test
    if set == "ocr" then
      train, test = handwriting()
    else
      train = assert(pacile.data.read(path(set, "train")))
      test = assert(pacile.data.read(path(set, "test"), { like = train }))
    end
    local of_spans = set:find("txt$") and pacile.learner.chain({ loss = pacile.loss.span {} }):fit(train)
    print(("| %s | %.2f | %s | %.2f |"):format(set:match("[%w_]+"),
      100 * pacile.learner.chain({}):fit(train):risk(test),
      of_spans and ("%.1f"):format(100 * pacile.metrics.spans(of_spans:predict(test), test.tags).f1) or "",
      100 * select(2, pacile.certify(train)).bound))
  end
end

io.stdout:setvbuf("line")
if arg[4] == "own" then
  return own_side(arg[5])
end
for _, part in ipairs(arg[4] and { table.unpack(arg, 4) } or { "accuracy", "speed" }) do
  assert(({ accuracy = accuracy, speed = speed })[part], "the parts are accuracy and speed")()
end
