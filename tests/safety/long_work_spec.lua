local child = require "tests.support.child"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local tables = require "tests.support.tables"
local tour = require "tests.support.tour"
local treebank = require "tests.support.treebank"

local data = tour.labelled(30, 3)

-- Each takes a progress function, and returns text.
local WORK = {}

local function with(settings, progress)
  return tables.merge(settings, { progress = progress })
end

local sentences = pacile.data.new {
  tokens = { { "play", "jazz" }, { "play", "some", "blues" }, { "stop" } },
  tags = { { "O", "B-genre" }, { "O", "O", "B-genre" }, { "O" } },
}

local queries = { items = {}, y = {} }
for row = 1, 30 do
  queries.items[row], queries.y[row] = { { row % 3 }, { row % 5 }, { row % 7 } }, { row % 3, row % 2, 0 }
end

local ROWS = { chain = sentences, parser = treebank.data(8, 1), lambdamart = pacile.data.new(queries) }

for name, learner in pairs(pacile.learner) do
  local settings = ({ relaxed = true, score_function = true, stochastic_search = true })[name] and { steps = 5 } or {}
  WORK[name] = function(progress)
    return learner(with(settings, progress)):fit(ROWS[name] or data):encode()
  end
end

for name, options in pairs {
  ["certify by hold-out"] = {},
  ["certify by PAC-Bayes"] = { method = "pac_bayes" },
  ["certify a sampled Gibbs risk"] = { method = "pac_bayes", kernel = "linear", loss = pacile.loss.f1 { labels = 2 } },
} do
  WORK[name] = function(progress)
    return pacile.certify(data, with(options, progress)):encode()
  end
end

WORK["kernel ridge at one lambda"] = function(progress)
  return pacile.learner.kernel_ridge({ lambda = 1, progress = progress }):fit(data):encode()
end

WORK["certify with a learner"] = function(progress)
  return pacile.certify(data, { learner = pacile.learner.relaxed { steps = 3, progress = progress } }):encode()
end

function WORK.cross_validate(progress)
  return pacile.cross_validate(pacile.learner.ridge {}, data, { progress = progress }).mean
end

function WORK.parse(progress)
  return pacile.data.parse(tour.CSV, { labels = -2, progress = progress }).x:pack()
end

-- The result of a coroutine, and how often it yielded. Other work and a collection come between its turns.
local function in_turns(work)
  local routine, turns = coroutine.create(work), -1
  local _, result
  repeat
    _, result = assert(coroutine.resume(routine, turns < 0 and coroutine.yield or nil))
    turns = turns + 1
    if turns < 3 then
      WORK.ridge()
      collectgarbage()
    end
  until coroutine.status(routine) == "dead"
  return result, turns
end

for name, work in pairs(WORK) do
  describe(name, function()
    it("yields from progress, and gives the same result", function()
      local result, turns = in_turns(work)
      assert.is_true(turns > 0)
      assert.equal(work(), result)
    end)

    it("is cancelled at its first, middle and last report", function()
      local _, reports = in_turns(work)
      for _, last in ipairs { 1, (reports + 1) // 2, reports } do
        local count = 0
        expect.raises("cancelled", work, function()
          count = count + 1
          return count ~= last
        end)
        assert.equal(last, count)
      end
    end)
  end)
end

describe("a loss written in Lua", function()
  it("can yield too", function()
    local function certify(pause)
      local loss = pacile.loss.custom {
        candidates = { { 0, 0 }, { 0, 1 }, { 1, 1 } },
        loss = function(z, y)
          return pause and pause() or math.abs(z[1] - y[1])
        end,
      }
      return pacile.certify(data, { loss = loss, kernel = "linear" }):encode()
    end
    assert.equal(certify(), (in_turns(certify)))
  end)
end)

describe("Ctrl-C", function()
  for name, endless in pairs {
    ["a fit"] = "pacile.learner.score_function({ steps = 2e9, tolerance = 0 }):fit(data)",
    ["certify"] = "pacile.certify(data, { learner = pacile.learner.stochastic_search { steps = 2e9, tolerance = 0 } })",
  } do
    it("stops " .. name .. ", and the state then works", function()
      local output = child(([[
        local data = tour.labelled(200, 3)
        local sender = signal("INT", "0.2")
        print(pcall(function() return %s end))
        sender:close()
        print(pacile.certify(data))]]):format(endless), "ulimit -t 20")
      expect.contains(output, "interrupted!\nmodel for the Hamming loss")
    end)
  end
end)
