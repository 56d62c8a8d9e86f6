local core = require "pacile.core"
local expect = require "tests.support.expect"
local merge = require("tests.support.tables").merge
local moments = require "pacile.learner.ridge.moments"
local objectives = require "pacile.learner.paper.objectives"
local pacile = require "pacile"

-- Sparse and dense products have separate kernels, so each checks the other.
describe("work shared among threads", function()
  local usual = pacile.info().threads
  -- Elsewhere these products are OpenBLAS's, whose last bits depend on the thread count.
  local spread = pacile.info().vector == "portable" and 1e-11 or 0

  after_each(function()
    pacile.set_threads(usual)
  end)

  local function expect_on_any_threads(expected, work, allowed)
    local alone
    for _, threads in ipairs { 1, 2, 3, 9 } do
      pacile.set_threads(threads)
      local result = work()
      alone = alone or result
      expect.close(expected, result, 1e-11)
      expect.close(alone, result, allowed or spread)
    end
  end

  it("gives thin products of ragged shapes, whichever side is transposed", function()
    local rng = pacile.rng(1)
    for _, shape in ipairs { { 25, 2001, 2099 }, { 2003, 2099, 25 } } do
      local a, b = rng:normal(shape[1], shape[2]), rng:normal(shape[2], shape[3])
      local expected = a:to_sparse() * b
      for _, case in ipairs { { a, b }, { a:transpose(), b, "a" }, { a, b:transpose(), "b" } } do
        expect_on_any_threads(expected, function()
          return core.matrix.product(table.unpack(case))
        end)
      end
    end
  end)

  it("gives the sums of a ridge fit", function()
    local rng = pacile.rng(2)
    for _, width in ipairs { 65, 100, 203, 256 } do
      local x, targets, origin = rng:normal(1500, width), rng:normal(1500, 20), pacile.matrix.zeros(1, width)
      local function sums(rows)
        local found = moments.of(rows, targets, origin)
        return { core.linear.mirror(found.gram), found.cross }
      end
      -- The width at which OpenBLAS takes over depends on the thread count.
      expect_on_any_threads(sums(x:to_sparse()), function()
        return sums(x)
      end, 1e-11)
    end
  end)

  -- A fit goes back and forth between the two as the machine's load changes.
  it("gives a dense Gram matrix the same bits alone and shared", function()
    local x, grams = pacile.rng(7):normal(1500, 100), {}
    for threads = 1, 2 do
      pacile.set_threads(threads)
      grams[threads] = core.linear.mirror(moments.of(x, x, pacile.matrix.zeros(1, 100)).gram)
    end
    expect.close(grams[1], grams[2], spread)
  end)

  it("gives a sparse Gram matrix", function()
    local x = pacile.loss.hamming({ labels = 60 }):decode(pacile.rng(4):normal(1203, 121))
    local sparse = core.matrix.scale_rows(x:copy(), pacile.rng(5):normal(1203, 1)):to_sparse()
    local probe = pacile.rng(6):normal(1203, 2)
    expect_on_any_threads(sparse:to_dense() * (sparse:to_dense():transpose() * probe), function()
      return core.linear.mirror(core.linear.gram(sparse)) * probe
    end)
  end)

  for _, name in ipairs { "score_function", "control_variate" } do
    it("gives the estimates of " .. name, function()
      local rng = pacile.rng(3)
      local problem = { x = rng:normal(421, 70), targets = rng:normal(421, 13), std = 0.1 }
      local w = rng:normal(13, 70) * 0.1
      local function estimate(changes)
        return { objectives[name](merge(problem, changes)):evaluate(w) }
      end
      -- With 150 draws the product is large enough for OpenBLAS.
      for _, samples in ipairs { 7, 23, 150 } do
        expect_on_any_threads(estimate { x = problem.x:to_sparse(), samples = samples }, function()
          return estimate { samples = samples }
        end, samples == 150 and 1e-11 or nil)
      end
    end)
  end
end)
