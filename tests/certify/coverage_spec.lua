-- A certificate is about the predictor and the loss that the user goes on to run.
local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local pacile = require "pacile"

local data = generate.labelled(120, 3, 3)

local function size_gap(z, y)
  return math.abs(#z - #y) / 2
end

local function ragged()
  local y = {}
  for row, labels in ipairs(data.y:to_table()) do
    y[row] = labels[1] == 1 and { 1, 2 } or { 1 }
  end
  return pacile.data.new { x = data.x, y = y }
end

describe("a certified model", function()
  it("settles tied scores the same way for one row as for many", function()
    local patterns, tied = pacile.matrix.identity(40), 0
    for seed = 1, 60 do
      local rng, rows, classes = pacile.rng(seed), {}, {}
      for row = 1, 16 do
        rows[row], classes[row] = rng:integer(1, 40), rng:integer(1, 2)
      end
      local model = pacile.certify({ x = patterns:select_rows(rows), y = classes },
        { loss = pacile.loss.multiclass { classes = 2 } })
      local outputs, scores = model:predict(patterns), model:scores(patterns)
      for row = 1, 40 do
        assert.equal(outputs:get(row, 1), model:predict_one(patterns:row(row)))
        tied = tied + (math.abs(scores:get(row, 1) - scores:get(row, 2)) < 1e-12 and 1 or 0)
      end
    end
    assert.is_true(tied > 100)
  end)

  it("can draw a predictor for each row, whose mean loss is the Gibbs risk", function()
    local model, certificate = pacile.certify(data, { prior_share = 0 })
    expect.contains(certificate, "not any one draw")
    local repeated = {}
    for row = 1, 20000 do
      repeated[row] = row % 120 + 1
    end
    local many = data:select(repeated)
    expect.close(model:gibbs_risk(many),
      pacile.metrics.hamming_loss(model:sample(many, { per_row = true })[1], many.y), 0.006)
  end)

  it("states the range of a user's loss as an assumption, and loses its certificate when that loss changes", function()
    local loss = pacile.loss.custom { loss = size_gap, candidates = { { 1 }, { 1, 2 } } }
    local model, certificate = pacile.certify(ragged(), { loss = loss })
    expect.contains(certificate, "leave the range from 0 to 1")
    local output = model:predict_one(data.x:row(1))
    output[#output + 1] = 3
    assert.is_nil(model.certificate)
    assert.is_nil(model:encode():find("assumptions"))
    output[#output] = nil
    assert.equal(certificate, model.certificate)
  end)

  it("loads, or changes, to another loss of the user's without its certificate", function()
    local candidates = { { 1 }, { 1, 2 } }
    local model = pacile.certify(ragged(), { loss = pacile.loss.custom { loss = size_gap, candidates = candidates } })
    local halved = pacile.loss.custom {
      candidates = candidates,
      loss = function(z, y)
        return size_gap(z, y) / 2
      end,
    }
    assert.is_not_nil(assert(pacile.decode(model:encode(), { loss = model.loss })).certificate)
    for _, changed in ipairs { assert(pacile.decode(model:encode(), { loss = halved })),
      model:with { loss = halved } } do
      assert.is_nil(changed.certificate)
      expect.close(model:risk(ragged()) / 2, changed:risk(ragged()))
    end
  end)

  it("gets its answers as lists even in a part where they all have one length", function()
    local y = { { 1 }, { 1 }, { 1 }, { 1, 2 } }
    for seed = 1, 4 do
      local loss = pacile.loss.custom { loss = size_gap, candidates = { { 1 } } }
      local _, certificate = pacile.certify({ x = { { 1 }, { 2 }, { 3 }, { 4 } }, y = y }, { loss = loss, seed = seed })
      assert.equal(0.125, certificate.baseline)
    end
  end)
end)

describe("a user's learner", function()
  it("is refused with another loss than its own, or when it has seen every row", function()
    local function weighing(weights)
      return pacile.loss.hamming { labels = 3, weights = weights }
    end
    local ridge = pacile.learner.ridge { loss = weighing { 1, 0, 0 } }
    expect.raises("differs from the learner's own", pacile.certify, data,
      { learner = ridge, loss = weighing { 0, 0, 1 } })
    assert.is_not_nil(pacile.certify(data, { learner = ridge, loss = weighing { 1, 0, 0 } }).certificate)
    local stale = {
      fit = function()
        return ridge:fit(data)
      end,
    }
    expect.raises("learnt from all the rows", pacile.certify, data, { learner = stale })
  end)

  it("gets a constant column when the first part supports no other", function()
    local tiny = assert(pacile.data.parse("word,a\nx,1\ny,1\nz,1\nw,1\n", { labels = "a", categorical = "word" }))
    assert.equal(0, select(2, pacile.certify(tiny, { learner = pacile.learner.ridge {} })).empirical_risk)
  end)
end)
