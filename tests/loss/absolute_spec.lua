local expect = require "tests.support.expect"
local pacile = require "pacile"

local absolute = pacile.loss.absolute

local function prices(rows, seed)
  local rng = pacile.rng(seed)
  local x = rng:normal(rows, 2)
  return pacile.data.new { x = x, y = x * { { 300 }, { -100 } } + rng:normal(rows, 1) * 10 + 5000 }
end

describe("the absolute loss", function()
  it("is the capped error in the answer's units, and the mean over several quantities", function()
    assert.equal(2.5, absolute { cap = 10 }:value(4, 1.5))
    assert.equal(10, absolute { cap = 10 }:value(-40, 1.5))
    local both = absolute { cap = { 1, 5 } }
    assert.same({ 2, { 0, 3 } }, { both:value({ 0, 0 }, { 7, -3 }), both.range })
    expect.raises("2 entries for 3", absolute, { cap = { 1, 2 }, quantities = 3 })
    expect.raises("no finite embedding", both.embed_output, both, { 1, 2 })
  end)

  it("is the default for answers with fractions, and names its cap on the certificate", function()
    local model, certificate = pacile.certify(prices(2000, 1))
    local risk = model:risk(prices(5000, 2))
    assert.equal("absolute", certificate.loss)
    assert.is_true(risk > 7.5 and risk < 9.5 and risk < certificate.bound and certificate.bound < 15)
    expect.contains(certificate, ("capped at %d"):format(certificate.range[2]))
    assert.is_true(certificate.beats_baseline)
    expect.close(5300, model:answer { 1, 0 }, 1e-3)
  end)

  it("takes its cap from the first part alone", function()
    local data = prices(200, 3)
    local first = pacile.split.held_out(data, { test_share = 0.5 })
    first = first.size and first or data:select(first)
    local _, certificate = pacile.certify(data, { held_share = 0.5 })
    assert.same(pacile.learner.ridge {}:fit(first).loss.range, certificate.range)
    expect.raises("prior_share = 0", pacile.certify, data, { prior_share = 0 })
  end)

  it("is the same loss on loading, whether or not it has seen the answers", function()
    local text = pacile.certify(prices(100, 4), { loss = absolute { cap = 50 } }):encode()
    assert.truthy(assert(pacile.decode(text, { loss = absolute { cap = 50 } })).certificate)
    assert.is_nil(assert(pacile.decode(text, { loss = absolute { cap = 60, quantities = 1 } })).certificate)
  end)

  it("is fixed by an accumulator's first batch", function()
    local model = pacile.accumulator.new():add(prices(100, 5)):add(prices(100, 6)):fit { lambda = 1e-6 }
    assert.is_true(assert(pacile.decode(model:encode())):risk(prices(500, 7)) < 9.5)
  end)

  it("has the best constant that brute force finds, among far outliers too", function()
    local rng = pacile.rng(8)
    for trial = 1, 100 do
      local rows, cap = rng:integer(2, 12), rng:uniform() * 4 + 0.1
      -- Each group counts alike, so a row's weight depends on the size of its group.
      local y, groups, sizes, count = rng:normal(rows, 1) * 2, {}, {}, 0
      for row = 1, rows do
        groups[row] = row <= 2 and row or rng:integer(1, 5)
        count, sizes[groups[row]] = count + (sizes[groups[row]] and 0 or 1), (sizes[groups[row]] or 0) + 1
      end
      y:set(rng:integer(1, rows), 1, trial % 3 == 0 and 1e18 * (trial % 2 - 0.5) or y:get(1, 1))
      local function cost(z)
        local total = 0
        for row = 1, rows do
          total = total + math.min(cap, math.abs(z - y:get(row, 1))) / sizes[groups[row]] / count
        end
        return total
      end
      local least = cost(0)
      for _, z in ipairs(y:column(1)) do
        least = math.min(least, cost(z), cost(z + 0.05))
      end
      local model = pacile.learner.ridge { loss = absolute { cap = cap }, lambda = 1 }:fit { x = { { 0 } }, y = { 0 } }
      local certificate = model:certify(pacile.data.new { x = rng:normal(rows, 1), y = y, groups = groups })
      expect.close(least, certificate.baseline, 1e-12)
    end
  end)
end)
