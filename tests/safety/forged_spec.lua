local expect = require "tests.support.expect"
local forge = require "tests.support.forge"
local pacile = require "pacile"
local tour = require "tests.support.tour"

describe("a forged file with a right checksum", function()
  local data = tour.labelled(6, 2)

  local function with_outputs(saved, outputs)
    return forge.changed(saved:encode(), function(content)
      content.schema.outputs = outputs
    end)
  end

  it("can't claim more labels than it holds", function()
    local model, sums = pacile.learner.ridge({}):fit(data), pacile.accumulator.new():add(data)
    assert(pacile.decode(with_outputs(model, 2)))
    expect.fails("claims 2000000000 labels", pacile.decode(with_outputs(model, 2e9)))
    expect.fails("claims 2000000000 labels", pacile.accumulator.decode(with_outputs(sums, 2e9)))
  end)

  it("with sums that overflow in the fit names that cause", function()
    local text = forge.changed(pacile.accumulator.new():add(data):encode(), function(content)
      content.moments.target_sums = forge.matrix(pacile.matrix.zeros(1, 5) + 1e200)
      content.moments.origin = forge.matrix(pacile.matrix.zeros(1, 2) + 1e200)
    end)
    local sums = assert(pacile.accumulator.decode(text))
    expect.raises("the sums are too large", sums.fit, sums, { lambda = 1 })
  end)

  it("is not mistaken for a small model with many labels", function()
    local wide = { x = { { 1 }, { 2 } }, y = pacile.matrix.zeros(2, 2000):set(1, 5, 1) }
    local loss = pacile.loss.f1 { labels = 2000 }
    assert(pacile.decode(pacile.learner.ridge({ loss = loss, lambda = 1 }):fit(wide):encode()))
  end)
end)
