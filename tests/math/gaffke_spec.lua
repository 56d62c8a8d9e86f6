local expect = require "tests.support.expect"
local pacile = require "pacile"

local function gaffke(delta, losses, counts)
  return pacile.bound.gaffke { delta = delta } { losses = losses, counts = counts }
end

-- The chance that the average exceeds t, by the exact recursion over the gaps on either side of t.
local function tail(losses, t)
  local gaps, chances = { 1 - t }, { [0] = 0, 1 }
  for _, loss in ipairs(losses) do
    if loss > t then
      gaps[#gaps + 1], chances[#gaps + 1] = loss - t, 1
    end
  end
  for _, loss in ipairs(losses) do
    for place = 1, loss < t and #gaps or 0 do
      chances[place] = (gaps[place] * chances[place] + (t - loss) * chances[place - 1]) / (gaps[place] + t - loss)
    end
  end
  return chances[#gaps]
end

local function skewed(count, scale)
  local losses = pacile.rng(count):uniform(count, 1):column(1)
  for index, loss in ipairs(losses) do
    losses[index] = scale * loss ^ 3
  end
  return losses
end

describe("Gaffke's bound", function()
  it("matches reference values", function()
    local ten, cycle = { 0, 0.25, 0.5, 0, 0, 0.1, 0, 0.75, 0, 0.2 }, {}
    for index = 0, 199 do
      cycle[index + 1] = index % 20 / 100
    end
    expect.close({ 0.2469352017312092, 0.42924639870534437, 0.3323359047693922, 0.2760270822842433,
      0.11026716005036065 }, { gaffke(0.05, { 1, 0 }, { 7, 43 }), gaffke(0.05, ten), gaffke(0.2, ten),
      gaffke(0.05, { 0.2 }, { 30 }), gaffke(0.05, cycle) }, 1e-10)
    expect.close(gaffke(0.05, ten), pacile.certify_losses(ten).bound)
  end)

  it("is the quantile of an average under Dirichlet weights", function()
    local rng, losses, above = pacile.rng(1), { 0.1, 0.5, 0, 0.3, 1 }, 0
    local bound = gaffke(0.2, { table.unpack(losses, 1, 4) })
    for _ = 1, 20000 do
      local sum = 0
      for _, loss in ipairs(losses) do
        sum = sum - math.log(1 - rng:uniform()) * (loss - bound)
      end
      above = above + (sum > 0 and 1 or 0)
    end
    expect.close(0.2, above / 20000, 0.01)
  end)

  it("errs upward, and little, on many losses", function()
    for _, case in ipairs { { 300, 1 }, { 1500, 1 }, { 600, 0.01 }, { 3000, 1 } } do
      local losses = skewed(case[1], case[2])
      for _, delta in ipairs { 0.7, 0.05, 1e-9 } do
        local chance = tail(losses, gaffke(delta, losses))
        assert.is_true(chance <= delta and chance > 0.7 * delta)
      end
      assert.is_true(tail(losses, pacile.certify_losses(losses).bound) <= 0.05)
    end
  end)

  it("records a histogram of bounded size, whatever the order of the losses", function()
    local losses = skewed(20000, 1)
    local first = pacile.certify_losses(losses)
    table.sort(losses)
    assert.same(first.inequality, pacile.certify_losses(losses).inequality)
    assert.is_true(#first.inequality.evidence.losses <= 1024)
    expect.close(gaffke(0.05, losses), first.bound, 1e-3)
  end)

  it("refuses what is no list of losses", function()
    expect.raises("losses[2] must be a number from 0 to 1", gaffke, 0.05, { 0, 2 })
    expect.raises("one or more numbers", gaffke, 0.05, {})
    expect.raises("one number for each", gaffke, 0.05, { 0, 1 }, { 3 })
  end)
end)
