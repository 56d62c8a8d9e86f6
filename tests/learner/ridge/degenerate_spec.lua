-- Awkward columns and rows give a right answer or a named error, never NaN.
local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local pacile = require "pacile"

local matrix = pacile.matrix
local plain = generate.labelled(40, 3, 2)

local function scaled(factors)
  return plain.x * matrix.sparse({ { factors[1] }, { [2] = factors[2] }, { [3] = factors[3] } }, 3)
end

local AWKWARD = {
  duplicated = matrix.join { plain.x, plain.x },
  ["rank-deficient"] = plain.x * pacile.rng(1):normal(3, 60),
  constant = matrix.join { plain.x, matrix.zeros(40, 2) + 0.1 },
  ["all constant"] = matrix.zeros(40, 3) + 0.1,
  ["all zero"] = matrix.zeros(40, 3),
  ["some zero rows"] = matrix.stack { matrix.zeros(20, 3), plain.x:select_rows(generate.range(21, 40)) },
  huge = plain.x * 1e150,
  tiny = plain.x * 1e-150,
  mixed = scaled { 1e150, 1, 1e-150 },
  ["huge and duplicated"] = matrix.join { plain.x, plain.x } * 1e150,
}

local function certifier(options)
  return {
    fit = function(_, data)
      return pacile.certify(data, options)
    end,
  }
end

local normalized = { pacile.features.normalize {} }
local LEARNERS = {
  ridge = pacile.learner.ridge {},
  ["ridge at one λ"] = pacile.learner.ridge { lambda = 0.01 },
  ["ridge without penalty"] = pacile.learner.ridge { lambda = 0, intercept = false },
  ["kernel ridge"] = pacile.learner.kernel_ridge {},
  ["polynomial ridge"] = pacile.learner.kernel_ridge { kernel = pacile.kernel.polynomial {}, lambda = 0.1 },
  ["Nyström ridge"] = pacile.learner.ridge { features = { pacile.features.nystrom {} } },
  kde = pacile.learner.kde {},
  relaxed = pacile.learner.relaxed { kappa = 1.01, features = normalized },
  stochastic_search = pacile.learner.stochastic_search { kappa = 1.01, features = normalized, steps = 5 },
}
local CERTIFIERS =
  { holdout = certifier {}, pac_bayes = certifier { prior_share = 0.5 }, uninformed = certifier { prior_share = 0 } }

local function assert_sound(model, data)
  local total = model:scores(data.x):sum()
  assert.equal(0, total - total)
  assert.same(model:predict(data.x):row(1), model:predict_one(data.x:row(1)))
end

describe("awkward data", function()
  for name, x in pairs(AWKWARD) do
    it("gives a model or a named error: " .. name, function()
      for _, rows in ipairs { x, x:to_sparse(), x:select_rows { 1 } } do
        local data = pacile.data.new { x = rows, y = plain.y:select_rows(generate.range(1, (rows:shape()))) }
        for learner_name, learner in pairs(LEARNERS) do
          local fitted, result = pcall(learner.fit, learner, data)
          if fitted then
            assert_sound(result, data)
          else
            assert(result:find("singular") or result:find("not finite"), learner_name .. ": " .. result)
          end
        end
      end
    end)

    it("always gets a certificate: " .. name, function()
      local data = pacile.data.new { x = x, y = plain.y }
      for _, method in pairs(CERTIFIERS) do
        local model, certificate = method:fit(data)
        assert_sound(model, data)
        assert.is_true(certificate.empirical_risk <= certificate.bound and certificate.bound <= 1)
      end
    end)
  end

  it("gives the same standardized model at any scale", function()
    local learner = pacile.learner.ridge { features = { pacile.features.standardize {} } }
    for _, name in ipairs { "huge", "tiny", "mixed", "constant" } do
      expect.close(learner:fit(plain):scores(plain.x),
        learner:fit({ x = AWKWARD[name], y = plain.y }):scores(AWKWARD[name]))
    end
  end)

  it("splits a duplicated column's weight, which halves the penalty", function()
    local doubled = pacile.learner.ridge { lambda = 0.2 }:fit { x = AWKWARD.duplicated, y = plain.y }
    expect.close(pacile.learner.ridge { lambda = 0.1 }:fit(plain):scores(plain.x), doubled:scores(AWKWARD.duplicated))
  end)

  it("predicts a single row's own labels", function()
    local model = pacile.learner.ridge {}:fit { x = { { 1, 2 } }, y = { { 1, 0, 1 } } }
    assert.same({ 1, 0, 1 }, model:predict_one { 5, -3 })
  end)
end)
