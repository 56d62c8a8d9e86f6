local core = require "pacile.core"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"
local tour = require "tests.support.tour"

-- Raises once, as the interpreter does after Ctrl-C, inside each of the library's protected calls in turn.
local function expect_every_interrupt(work)
  for chosen = 1, math.huge do
    local count = 0
    local done, problem = pcall(function()
      debug.sethook(function()
        count = count + (debug.getinfo(3, "f").func == pcall and 1 or 0)
        if count == chosen then
          debug.sethook()
          error("interrupted!")
        end
      end, "c")
      work()
    end)
    debug.sethook()
    if count < chosen then
      assert(done and chosen > 2, problem)
      return
    end
    expect.contains(done and "it was swallowed" or problem, "interrupted!")
  end
end

describe("an interrupt is never taken for a fault of the input", function()
  it("while reading", function()
    expect_every_interrupt(function()
      pacile.data.parse(tour.LIBSVM, { format = "libsvm" })
    end)
  end)

  it("while decoding a model", function()
    local text = pacile.learner.ridge({}):fit(tour.labelled(4, 2)):encode()
    expect_every_interrupt(function()
      pacile.decode(text)
    end)
  end)

  it("while resuming an experiment", function()
    local folder = scratch.folder()
    local function run()
      pacile.experiment.run(function(point)
        return { twice = 2 * point.rate }
      end, { grid = { rate = { 1 } }, output = folder:path("sweep") })
    end
    run()
    expect_every_interrupt(run)
  end)
end)

describe("a table that is far longer than its entries", function()
  it("is refused as a list of codes, not walked", function()
    local entries = {}
    for power = 59, 0, -1 do
      entries[#entries + 1] = ("[%d] = 1"):format(1 << power)
    end
    local codes = load("return {" .. table.concat(entries, ",") .. "}")()
    local done, problem = pcall(core.read.assemble, {}, { { from = 1, to = 1, count = 1, codes = codes } }, 1)
    -- Lua 5.5 finds a near border instead.
    expect.contains(done and "" or problem, #codes > 60 and "GB of memory" or "")
  end)
end)
