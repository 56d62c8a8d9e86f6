local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local json = require "tests.support.json"
local pacile = require "pacile"

local data = generate.labelled(300, 4, 3)

local function recomputed(inequality)
  return pacile.bound[inequality.name](inequality.settings)(inequality.evidence)
end

local function held_rows(certificate, rows)
  return select(3, pacile.split.held_out(data, { seed = certificate.seed, test_share = certificate.m / rows })).test
end

describe("certify", function()
  it("measures on the held rows alone, and takes m from them", function()
    local model, certificate = pacile.certify(data, { seed = 4, held_share = 0.3 })
    local held = data:select(held_rows(certificate, 300))
    assert.same({ 90, 0, "holdout", "mean", "hamming", 0.05, 4 }, { certificate.m, certificate.kl, certificate.method,
      certificate.predictor, certificate.loss, certificate.delta, certificate.seed })
    expect.close(model:risk(held), certificate.empirical_risk)
    local losses = {}
    for row = 1, 90 do
      losses[row] = model:risk(held:select { row })
    end
    expect.close(pacile.bound.gaffke { delta = 0.05 } { losses = losses }, certificate.bound)
    assert.equal(certificate, model.certificate)
  end)

  it("follows its seed", function()
    assert.equal(pacile.certify(data):encode(), pacile.certify(data, { seed = 1 }):encode())
    assert.not_equal(pacile.certify(data).weights, pacile.certify(data, { seed = 2 }).weights)
  end)

  it("reports the best constant prediction's loss", function()
    local baseline = 0
    for _, share in ipairs(data.y:column_means():row(1)) do
      baseline = baseline + math.min(share, 1 - share) / 3
    end
    expect.close(baseline, pacile.certify(data).certificate.baseline)
  end)

  it("chooses a kernel where no line will do, also past the size of an exact kernel", function()
    for _, rows in ipairs { 400, 2900 } do
      local x, y = pacile.rng(1):normal(rows, 2), {}
      for row, norm in ipairs(x:row_norms():column(1)) do
        y[row] = { norm > 1.18 and 1 or 0 }
      end
      local model, certificate = pacile.certify { x = x, y = y }
      assert.equal("rbf", model.report.kernel)
      assert.equal("binomial", certificate.inequality.name)
      assert.is_true(certificate.bound < 0.1)
      model, certificate = pacile.certify({ x = x, y = y }, { kernel = "rbf", held_share = rows > 1000 and 0.1 or nil })
      assert.is_true(certificate.bound < 0.1)
      assert.equal(rows > 1000 and 2500 or 200, select(2, model.weights:shape()))
    end
  end)

  local costly = pacile.loss.hamming { labels = 3, weights = { 1, 2, 3 }, false_negative = 4 }
  local f1 = pacile.loss.f1 { labels = 3 }
  for name, options in pairs {
    holdout = { per_label = true },
    ["holdout with costs"] = { loss = costly },
    ["own learner"] = { learner = pacile.learner.kernel_ridge {} },
    pac_bayes = { method = "pac_bayes", per_label = true },
    ["pac_bayes without a prior"] = { prior_share = 0, loss = costly },
    ["sampled pac_bayes"] = { prior_share = 0.2, loss = f1 },
    ["sampled pac_bayes without a prior"] = { prior_share = 0, loss = f1 },
  } do
    it("records what recomputes its bound, within its δ: " .. name, function()
      local _, certificate = pacile.certify(data, options)
      local fields = json.decode(certificate:to_json())
      local low, high = table.unpack(fields.range)
      expect.close(low + (high - low) * recomputed(fields.inequality), certificate.bound, 1e-14)
      assert.is_true(certificate.empirical_risk < math.min(certificate.bound, certificate.baseline))
      local spent = fields.inequality.settings.delta + (fields.sampling and fields.sampling.settings.delta or 0)
      for _, label in ipairs(fields.labels or {}) do
        assert.equal(recomputed(label.inequality), label.bound)
        spent = spent + label.inequality.settings.delta
      end
      assert.equal(options.per_label and 3 or 0, #(fields.labels or {}))
      assert.is_true(spent <= 0.05 + 1e-15)
    end)
  end

  it("takes any learner, and gives it the first part alone", function()
    local seen
    local learner = {
      fit = function(_, first)
        seen = first
        return {
          predict = function(_, x)
            return pacile.matrix.zeros(x:shape(), 3):to_table()
          end,
        }
      end,
    }
    local _, certificate = pacile.certify(data, { learner = learner })
    local expected, given = pacile.split.held_out(data, { test_share = 0.5 }).x:column(1), seen.x:column(1)
    table.sort(expected)
    table.sort(given)
    assert.same(expected, given)
    expect.close(data:select(held_rows(certificate, 300)).y:mean(), certificate.empirical_risk)
  end)

  it("prints its claim in plain words, rounded up", function()
    local certificate = pacile.certify(data, { delta = 0.01 }).certificate
    local text = tostring(certificate)
    local printed = tonumber(text:match("^Expected Hamming loss on new data is at most ([%d.]+), with 99%% confidence"))
    assert.is_true(printed >= certificate.bound and printed < certificate.bound + 1e-4)
    for _, fragment in ipairs { "`predict` runs", "on 150 rows", "best constant", "independent" } do
      expect.contains(text, fragment)
    end
    assert.is_nil(text:find("no better"))
    expect.contains(pacile.certify({ x = pacile.rng(8):normal(300, 4), y = data.y }).certificate,
      "no better than that constant")
  end)

  it("names the cause of each refusal", function()
    local x, y = { { 1 }, { 2 }, { 3 } }, { { 0 }, { 1 }, { 1 } }
    expect.raises("NaN at row 2, column 1", pacile.certify, { x = { { 1 }, { 0 / 0 }, { 3 } }, y = y })
    expect.raises("infinite value at row 3", pacile.certify, { x = { { 1 }, { 2 }, { -math.huge } }, y = y })
    expect.raises("empty", pacile.certify, { x = {}, y = {} })
    expect.raises("x has 3 rows but y has 2", pacile.certify, { x = x, y = { { 0 }, { 1 } } })
    expect.raises("row 3, column 1 of y is 2", pacile.certify, { x = x, y = { { 0 }, { 1 }, { 2 } } })
    expect.raises("at least 2 rows", pacile.certify, { x = { { 1 } }, y = { { 1 } } })
    for _, delta in ipairs { 0, 1, -0.1, 0 / 0, "0.05" } do
      expect.raises("delta must be a number strictly between 0 and 1", pacile.certify, data, { delta = delta })
    end
    expect.raises('no setting "detla"; did you mean "delta"?', pacile.certify, data, { detla = 0.1 })
    expect.raises('prior_share does not go with method = "holdout"', pacile.certify, data,
      { method = "holdout", prior_share = 0.1 })
    expect.raises("bandwidth", pacile.certify, data, { prior_share = 0, kernel = "rbf" })
    expect.raises("outputs seen", pacile.certify, data,
      { prior_share = 0, loss = pacile.loss.zero_one { labels = 3, outputs = "seen" } })
    expect.raises("needs a Hamming loss", pacile.certify, data, { prior_share = 0.1, loss = f1, per_label = true })
    expect.raises("label sets", pacile.certify, { x = x, y = { 1, 2, 1 } },
      { loss = pacile.loss.multiclass { classes = 2 }, per_label = true })
    expect.raises("certify_spec.lua", function()
      pacile.certify({ x = x, y = { { 0 }, { 1 }, { 2 } } })
    end)
  end)
end)

describe("a PAC-Bayes certificate", function()
  it("pays the labels' mean divergence from a zero prior, and covers the Gibbs predictor", function()
    local model, certificate = pacile.certify(data, { prior_share = 0 })
    local posterior = model.posterior
    local prior = pacile.gaussian { mean = posterior.mean * 0, std = posterior.std }
    expect.close(posterior:kl(prior) / 3, certificate.kl)
    expect.close(model:gibbs_risk(data), certificate.empirical_risk)
    expect.close(pacile.bound.kl { delta = 0.05 } { risk = certificate.empirical_risk, kl = certificate.kl, m = 300 },
      certificate.bound)
    assert.same({ "gibbs", 2 * certificate.bound }, { certificate.predictor, certificate.mean_bound })
    expect.contains(certificate, "Gibbs predictor")
  end)

  it("is at a minimum over the posterior's mean", function()
    local model, certificate = pacile.certify(data, { prior_share = 0 })
    local rng, std = pacile.rng(1), model.posterior.std
    for _ = 1, 20 do
      local weights = model.weights + rng:normal(model.weights:shape()) * (0.2 * std)
      local kl = 0
      for label = 1, 3 do
        kl = kl + ((weights:select_rows { 2 * label } - weights:select_rows { 2 * label + 1 }):norm() / std) ^ 2 / 4 / 3
      end
      local risk = model:with({ weights = weights }):gibbs_risk(data)
      assert.is_true(pacile.bound.kl { delta = 0.05 } { risk = risk, kl = kl, m = 300 } > certificate.bound)
    end
  end)

  it("pays the whole divergence, and gives no factor two, where the shortcuts do not apply", function()
    local model, certificate =
      pacile.certify(data, { prior_share = 0, loss = pacile.loss.hierarchy { parents = { 0, 0, 0 } } })
    expect.close((model.weights:norm() / model.posterior.std) ^ 2 / 2, certificate.kl)
    assert.is_nil(certificate.mean_bound)
    expect.close(model:gibbs_risk(data, { draws = 400 }), certificate.empirical_risk, 0.005)
    assert.equal(recomputed(certificate.sampling), certificate.inequality.evidence.risk)
  end)

  it("has the log risk that enumerating the wrong labels gives, with the slopes of finite differences", function()
    local gibbs = require("pacile.core").gibbs
    local chances, expected = { 0.1, 0.7, 0, 1, 0.35 }, 0
    for wrong = 0, 31 do
      local chance, count = 1, 0
      for label, own in ipairs(chances) do
        local is_wrong = wrong >> (label - 1) & 1
        chance, count = chance * (is_wrong == 1 and own or 1 - own), count + is_wrong
      end
      expected = expected - chance * math.log(1 - 0.9 * count / 5)
    end
    local total, slopes = gibbs.count_log_risk({ chances }, 0.9)
    expect.close(expected, total, 1e-14)
    expect.close((gibbs.count_log_risk({ { 0.1, 0.8, 0, 1, 0.35 } }, 0.9) - total) / 0.1, slopes:get(1, 2))
  end)
end)

describe("a certificate for what users already have", function()
  it("covers a fitted model on fresh rows, and agrees with its list of losses", function()
    local model, fresh = pacile.learner.ridge {}:fit(data), generate.labelled(200, 4, 3, 2)
    local certificate, certified = model:certify(fresh, { delta = 0.1 })
    local losses = {}
    for row = 1, 200 do
      losses[row] = model:risk(fresh:select { row })
    end
    assert.equal("gaffke", certificate.inequality.name)
    expect.close(pacile.certify_losses(losses, { delta = 0.1 }).bound, certificate.bound)
    assert.is_true(certificate.bound < pacile.bound.chernoff { delta = 0.1 } { risk = model:risk(fresh), m = 200 })
    assert.same({ nil, certificate }, { model.certificate, certified.certificate })
    expect.raises("needs fresh rows", model.certify, model, data)
    expect.raises("needs fresh rows", model.certify, pacile.certify(data), data)
  end)

  it("rescales by the range, and refuses a loss outside it", function()
    local unit = pacile.certify_losses({ 0, 0.25, 0.5, 0.25, 0, 0, 0.5, 0 }).bound
    expect.close(4 * unit - 1, pacile.certify_losses({ -1, 0, 1, 0, -1, -1, 1, -1 }, { range = { -1, 3 } }).bound)
    expect.close(8 * unit, pacile.certify_losses({ 0, 2, 4, 2, 0, 0, 4, 0 }, { range = 8 }).bound)
    assert.equal(1, pacile.certify_losses({ 1, 1, 1 }).bound)
    expect.raises("a loss of 1.5 is outside the range from 0 to 1", pacile.certify_losses, { 0, 1.5 })
    expect.raises("NaN", pacile.certify_losses, { 0, 0 / 0 })
    expect.raises("empty", pacile.certify_losses, {})
  end)
end)
