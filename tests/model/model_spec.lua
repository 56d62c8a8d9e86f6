local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local pacile = require "pacile"
local reference = require "tests.support.reference"

local features, learner = pacile.features, pacile.learner
local data = generate.labelled(80, 4, 3)

describe("a model", function()
  it("predicts one row as it predicts many, whatever its steps and loss", function()
    local costly = pacile.loss.hamming { labels = 3, false_negative = 3 }
    local far = pacile.data.new { x = data.x + 1e9, y = data.y }
    for _, case in ipairs {
      { learner.ridge {}, data },
      { learner.ridge {}, generate.labelled(40, 300, 3) },
      { learner.ridge { loss = costly, intercept = false, features = { features.standardize {}, features.bias {} } },
        far },
      { learner.ridge { features = { features.normalize {} } }, data },
      { learner.kernel_ridge { loss = pacile.loss.f1 { labels = 3 } }, data },
    } do
      local model, x = case[1]:fit(case[2]), case[2].x
      for row, expected in ipairs(model:predict(x):to_table()) do
        assert.same(expected, model:predict_one(x:row(row)))
      end
      assert.equal("integer", math.type(model:predict_one(x:row(1))[1]))
    end
  end)

  it("has the scores W·transform(x) + intercept, and label scores that its predictions follow", function()
    local model = learner.ridge { features = { features.standardize {} } }:fit(data)
    local ones = pacile.matrix.zeros(80, 1) + 1
    expect.close(model:transform(data) * model.weights:transpose() + ones * model.intercept, model:scores(data))
    local scores, outputs = model:label_scores(data), model:predict(data)
    assert.is_true(scores:min() >= 0 and scores:max() <= 1)
    for row = 1, 80 do
      assert.equal(scores:get(row, 2) > 0.5, outputs:get(row, 2) == 1)
    end
    expect.close((outputs - data.y):norm() ^ 2 / 240, model:risk(data))
  end)

  it("fills a missing cell with its training mean, and takes rows keyed by name", function()
    local named = pacile.data.new { x = data.x, y = data.y, feature_names = { "a", "b", "c", "d" } }
    local model, mean = learner.ridge {}:fit(named), data.x:column_means():get(1, 2)
    expect.close(model:scores { { 1, mean, -1, 2 } }, model:scores { { 1, pacile.data.missing, -1, 2 } })
    assert.same(model:predict_one { 1, mean, -1, 2 }, model:predict_one { a = 1, c = -1, d = 2 })
    local reordered = { x = data.x:select_columns { 4, 3, 2, 1 }, feature_names = { "d", "c", "b", "a" } }
    assert.equal(model:predict(data.x), model:predict(reordered))
  end)

  it("predicts in blocks as it does at once", function()
    local model = learner.kernel_ridge { lambda = 0.1 }:fit(generate.labelled(700, 2, 2))
    local x = pacile.rng(4):normal(3100, 2)
    expect.close(model:scores(x:select_rows { 3099, 3100 }), model:scores(x):select_rows { 3099, 3100 })
  end)

  it("names what is wrong with its input", function()
    local model = learner.ridge {}:fit(data)
    expect.raises("x has 2 features, but the model takes 4", model.predict, model, { { 1, 2 } })
    expect.raises("x has 2 features, but the model takes 4", model.predict_one, model, { 1, 2 })
    expect.raises("NaN at row 1, column 2", model.predict, model, { { 1, 0 / 0, 3, 4 } })
    expect.raises("an infinite value", model.predict, model, { { 1, 2, math.huge, 4 } })
    expect.raises("a string at row 1, column 1", model.predict_one, model, { "1", 2, 3, 4 })
    expect.raises("empty", model.predict, model, {})
    expect.raises("call methods with a colon", model.predict, data.x)
    expect.raises("needs a posterior", model.sample, model, data.x)
  end)

  it("can't be changed in place, and a changed copy has no certificate", function()
    local model = pacile.certify(data, { prior_share = 0.5 })
    expect.raises("read-only", model.weights.set, model.weights, 1, 1, 0)
    expect.raises("read-only", model.weights.scale, model.posterior.mean, 2)
    for _, object in ipairs { model, model.certificate, model.loss } do
      expect.raises("can't be changed in place", function()
        object.bound = 0
      end)
    end
    model.certificate.inequality.evidence.m = 1e9
    assert.equal(40, model.certificate.inequality.evidence.m)
    local weights = -model.weights
    local flipped = model:with { weights = weights }
    weights:scale(0)
    assert.is_nil(flipped.certificate)
    assert.equal(1 - model:predict(data), flipped:predict(data))
    assert.is_nil(model:with({ loss = pacile.loss.hamming { labels = 3, false_positive = 2 } }).certificate)
    assert.is_not_nil(model.certificate)
    expect.raises("must have the shape", model.with, model, { weights = { { 1 } } })
  end)
end)

describe("a model with a posterior", function()
  local small = pacile.data.new { x = reference.x, y = reference.y }
  local function with_loss(loss)
    return learner.relaxed { loss = loss, kappa = 4,
      posterior = reference.std }:fit(small):with { weights = reference.w }
  end
  local model = with_loss(pacile.loss.hamming { labels = 2 })

  local function mean_over_samples(samples, measure)
    local total = 0
    for _, sample in ipairs(samples) do
      total = total + measure(sample)
    end
    return total / #samples
  end

  it("has the reference Gibbs risk", function()
    expect.close(reference.gibbs_hamming, model:gibbs_risk(small))
  end)

  for name, loss in pairs {
    hamming = model.loss,
    ["hamming with costs"] = pacile.loss.hamming { labels = 2, weights = { 3, 1 }, false_positive = { 2, 0.5 } },
    hierarchy = pacile.loss.hierarchy { parents = { 0, 0 } },
  } do
    it("has a Gibbs risk that its samples average to: " .. name, function()
      local stochastic = with_loss(loss)
      local sampled = mean_over_samples(stochastic:sample(small, { draws = 4000 }), function(outputs)
        local total = 0
        for row = 1, 9 do
          total = total + loss:value(outputs:row(row), reference.y[row]) / 9
        end
        return total
      end)
      expect.close(sampled, stochastic:gibbs_risk(small, { draws = 4000 }), 0.012)
    end)
  end

  it("has the surrogate risks of Eq. 8 and Prop. 12", function()
    local function squared_error(scores)
      return (scores - reference.embedding):norm() ^ 2 / 9
    end
    expect.close(squared_error(model:scores(small)), model:surrogate_risk(small))
    local sampled = mean_over_samples(model:sample(small, { draws = 20000, scores = true }), squared_error)
    expect.close(sampled, model:surrogate_risk(small, { gibbs = true }), 0.01)
  end)

  it("uses one draw for all rows, and decodes that draw's regression", function()
    local x = pacile.matrix.new { reference.x[1], reference.x[1], reference.x[2] }
    local outputs, scores =
      model:sample(x, { draws = 20, seed = 3 }), model:sample(x, { draws = 20, rng = pacile.rng(3), scores = true })
    for draw = 1, 20 do
      assert.same(scores[draw]:row(1), scores[draw]:row(2))
      assert.equal(model.loss:decode(scores[draw]), outputs[draw])
    end
  end)

  it("predicts no label for a row of zeros, which no draw can change", function()
    assert.equal(0.5, model:gibbs_risk { x = { { 0, 0, 0 } }, y = { { 1, 0 } } })
  end)
end)
