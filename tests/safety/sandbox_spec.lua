local expect = require "tests.support.expect"
local tour = require "tests.support.tour"

-- Loads a second copy of the library with only these globals, and takes `require` away afterwards.
local function sandboxed()
  local allowed, loaded = {}, { ["pacile.core"] = require "pacile.core", cjson = require "cjson" }
  for name in ([[assert error getmetatable ipairs math next pairs pcall rawequal rawget rawlen rawset select
    setmetatable string table tonumber tostring type utf8]]):gmatch("%w+") do
    allowed[name] = _G[name]
  end
  local globals = setmetatable({}, {
    __index = allowed,
    __newindex = function(_, name)
      error("the library set the global " .. name)
    end,
  })
  function allowed.require(name)
    loaded[name] = loaded[name] or assert(loadfile(assert(package.searchpath(name, package.path)), "t", globals))(name)
    return loaded[name]
  end
  local pacile, own_tour = allowed.require "pacile", allowed.require "tests.support.tour"
  allowed.require = nil
  return pacile, own_tour
end

describe("a sandbox without io, os, debug, load and require", function()
  local pacile, own_tour = sandboxed()

  it("gives the same results", function()
    assert.equal(tour.run(), own_tour.run())
  end)

  it("is told which functions need files", function()
    local data = own_tour.labelled(6, 2)
    local model, sums = pacile.learner.ridge({}):fit(data), pacile.accumulator.new():add(data)
    local function needs_files(...)
      expect.raises("needs Lua's io and os libraries", ...)
    end
    needs_files(model.save, model, "model.json")
    needs_files(sums.save, sums, "sums.json")
    needs_files(pacile.load, "model.json")
    needs_files(pacile.accumulator.load, "sums.json")
    needs_files(pacile.data.read, "a.csv")
    needs_files(pacile.data.batches, "a.csv")
    needs_files(pacile.data.parse, tour.ARFF, { xml = "a.xml" })
    needs_files(pacile.plot.lines, "a.svg", { { x = { 1, 2 }, y = { 1, 2 } } })
    needs_files(pacile.experiment.run, next, { grid = { a = { 1 } }, output = "sweep" })
  end)
end)

describe("the metatable that a script sees", function()
  local pacile = require "pacile"

  it("can't be used to catch half-built objects", function()
    local caught, metatable = 0, getmetatable(pacile.matrix.zeros(1, 1))
    function metatable.__gc()
      caught = caught + 1
    end
    expect.raises("must hold a number", pacile.matrix.sparse, { { 1 }, { "x" } }, 2)
    collectgarbage()
    metatable.__gc = nil
    assert.equal(0, caught)
  end)

  it("has metamethods that check what they are given", function()
    local metatable = getmetatable(pacile.matrix.zeros(1, 1))
    expect.close({ { 3 } }, metatable.__add({ { 1 } }, 2))
    expect.raises("must be a matrix", metatable.__add, setmetatable({}, metatable), io.stdout)
  end)
end)
