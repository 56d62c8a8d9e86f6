local expect = require "tests.support.expect"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local experiment = pacile.experiment

local GRID = { rate = { 0.1, 1 / 3 }, name = { "a,b", "=c" } }

local function counted_trial()
  local calls = { count = 0 }
  return function(settings)
    calls.count = calls.count + 1
    return { score = settings.rate * settings.seed, odd = settings.seed == 1 or nil }
  end, calls
end

describe("an experiment", function()
  it("runs each combination once, in order, and reports progress", function()
    local trial, calls = counted_trial()
    local last
    local records = assert(experiment.run(trial, {
      grid = GRID,
      seeds = { 1, 7 },
      progress = function(state)
        last = state
      end,
    }))
    assert.same({ 8, 8, 8, 8 }, { #records, calls.count, last.done, last.total })
    assert.same({ name = "a,b", rate = 0.1, seed = 7, score = 0.1 * 7 }, records[2])
    assert.same({ name = "=c", rate = 1 / 3, seed = 1, score = 1 / 3, odd = true }, records[7])
  end)

  it("writes exact JSON, and CSV that a spreadsheet opens safely", function()
    local folder = scratch.folder()
    local records = assert(experiment.run(counted_trial(), { grid = GRID, output = folder:path("run") }))
    assert.same(records, require("cjson").decode(scratch.read(folder:path("run.json"))))
    local csv = scratch.read(folder:path("run.csv"))
    expect.contains(csv, 'name,rate,seed,odd,score\n"a,b",0.1,1,true,0.1\n')
    expect.contains(csv, "\n'=c,0.1,")
  end)

  it("resumes from a journal cut at any byte, and repeats only what was lost", function()
    local folder = scratch.folder()
    local settings = { grid = { rate = { 0.1, 1 / 3, 2 } }, output = folder:path("run") }
    local whole = assert(experiment.run(counted_trial(), settings))
    local journal = scratch.read(folder:path("run.jsonl"))
    for length = 0, #journal, 7 do
      local trial, calls = counted_trial()
      folder:write("run.jsonl", journal:sub(1, length))
      assert.same(whole, experiment.run(trial, settings))
      assert.equal(3 - select(2, journal:sub(1, length):gsub("\n", "")), calls.count)
      assert.equal(journal, scratch.read(folder:path("run.jsonl")))
    end
  end)

  it("resumes after a cancellation and on a larger grid, unless told not to", function()
    local folder = scratch.folder()
    local trial, calls = counted_trial()
    local output = folder:path("run")
    expect.raises("cancelled", experiment.run, trial, {
      grid = GRID,
      output = output,
      progress = function(state)
        return state.done < 3
      end,
    })
    assert(experiment.run(trial, { grid = GRID, seeds = 2, output = output }))
    assert.equal(8, calls.count)
    assert(experiment.run(trial, { grid = GRID, output = output, resume = false }))
    assert.equal(12, calls.count)
  end)

  it("summarizes over seeds", function()
    local records = assert(experiment.run(counted_trial(), { grid = { rate = { 1, 2 } }, seeds = 3 }))
    local summary = experiment.summarize(records, { by = { "rate" }, value = "score" })
    assert.same({ rate = 2, count = 3, mean = 4, min = 2, max = 6, deviation = summary[2].deviation }, summary[2])
    expect.close({ 1, 2 }, { summary[1].deviation, summary[2].deviation })
    expect.raises('did you mean "score"', experiment.summarize, records, { value = "scor" })
  end)

  it("names misuse, and returns failures of files", function()
    local folder = scratch.folder()
    local trial = counted_trial()
    expect.raises("at least one value", experiment.run, trial, { grid = { rate = {} } })
    expect.raises("grid.rate must be a list", experiment.run, trial, { grid = { rate = 1 } })
    expect.raises("name of a setting", experiment.run, trial, { grid = { rate = { 1 }, score = { 1 } } })
    expect.raises("result.score must be a finite", experiment.run, trial, { grid = { rate = { 1e308 } }, seeds = 2 })
    expect.fails("can't write", experiment.run(trial, { grid = GRID, output = folder:path("absent/run") }))
    folder:write("run.jsonl", "something else\n")
    expect.fails("line 1 is not a finished trial", experiment.run(trial, { grid = GRID, output = folder:path("run") }))
  end)
end)
