-- Fails each allocation in turn. The call raises "not enough memory" or gives its usual result, leaves no file
-- behind or open, and the same state then works. Unless PACILE_FULL is set, it strides over the allocations.
local messages = require "tests.support.messages"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"
local tour = require "tests.support.tour"

local folder = scratch.folder()
local data = tour.labelled(12, 2)
local model, path = pacile.certify(data, { kernel = "linear" }), folder:path("model.json")
local saved = model:encode()
folder:write("a.xml", tour.XML)

local function reading(name, text, options)
  folder:write(name, text)
  return function()
    return assert(pacile.data.read(folder:path(name), options)).x:pack()
  end
end

local function fitting(learner)
  return function()
    return learner:fit(data):encode()
  end
end

local function certifying(options)
  return function()
    return pacile.certify(data, options):encode()
  end
end

local texts = messages.data(8)
local function certifying_texts()
  return pacile.certify(texts):encode()
end

local saved_texts = certifying_texts()
local function answering_text()
  return assert(pacile.decode(saved_texts)):answer(("Où est my PARCEL? \255"):rep(60))
end

local function batches()
  local sums = pacile.accumulator.new()
  for batch in assert(pacile.data.batches(folder:path("a.csv"), { labels = -2, rows = 3 })) do
    sums:add(batch)
  end
  return sums:fit({ lambda = 1 }):encode()
end

local function save()
  return assert(model:save(path))
end

local function load()
  return assert(pacile.load(path)):encode()
end

local function open_module()
  package.loaded["pacile.core"] = nil
  return require("pacile.core").matrix.identity(2):sum()
end

local custom = pacile.loss.custom {
  candidates = { { 0, 0 }, { 1, 1 } },
  loss = function(z, y)
    return math.abs(z[1] - y[1])
  end,
}

local TASKS = {
  { "read ARFF", reading("a.arff", tour.ARFF) },
  { "read CSV", reading("a.csv", tour.CSV, { labels = -2 }) },
  { "read LIBSVM", reading("a.svm", tour.LIBSVM) },
  { "batches", batches },
  { "ridge", fitting(pacile.learner.ridge { features = { pacile.features.standardize {} }, lambda = { 1, 2 } }) },
  { "kernel ridge", fitting(pacile.learner.kernel_ridge { lambda = 1, loss = custom }) },
  { "relaxed", fitting(pacile.learner.relaxed { steps = 3 }) },
  { "stochastic search", fitting(pacile.learner.stochastic_search { steps = 2 }) },
  { "trees", fitting(pacile.learner.trees { rounds = 2, patience = 1 }) },
  { "forest", fitting(pacile.learner.forest { trees = 2, features = { pacile.features.rank {} } }) },
  { "hold-out", certifying {} },
  { "PAC-Bayes", certifying { method = "pac_bayes", kernel = "linear" } },
  { "texts", certifying_texts },
  { "load and answer a text", answering_text },
  { "logistic", fitting(pacile.learner.logistic { lambda = 0.1 }) },
  { "save", save },
  { "load", load },
  { "require", open_module },
}

local function files_and_descriptors()
  return scratch.run(("ls %s; ls -l /proc/$PPID/fd | grep -F %s"):format(folder.root, folder.root))
end

local tries, failures = os.getenv("PACILE_FULL") and math.huge or 100, 0
save()
for _, task in ipairs(TASKS) do
  local name, action = task[1], task[2]
  local before, expected = files_and_descriptors(), action()
  local requests = select(3, host.call_refusing(0, action))
  for refused = 1, requests, math.max(1, math.floor(requests / tries)) do
    local done, result = host.call_refusing(refused, action)
    local fine = done and result == expected or not done and tostring(result):find("not enough memory$")
    assert(fine, ("%s, refusing allocation %d: %s"):format(name, refused, done and "another result" or result))
    assert(name ~= "save" or scratch.read(path) == saved, "the saved file was damaged")
    failures = failures + (done and 0 or 1)
  end
  assert(action() == expected, name .. " no longer works")
  collectgarbage()
  assert(files_and_descriptors() == before, name .. " left a file behind or open")
end
assert(failures > 1000)
return ("allocations: %d failures, each caught"):format(failures)
