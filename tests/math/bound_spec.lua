local expect = require "tests.support.expect"
local pacile = require "pacile"
local precise = require "tests.support.precise"
local reference = require "tests.support.reference"

local bound = pacile.bound

local function assert_just_above(truth, value)
  assert(value >= truth and value <= truth * (1 + 1e-10), ("%.17g is not just above %.17g"):format(value, truth))
end

-- Each bound on a 0/1 loss of one fixed predictor, as a function of the errors.
local function on_coins(delta, m)
  local stakes = { 0.1, 0.5, 0.9 }
  local function log_risk(errors, stake)
    return -errors / m * math.log(1 - stake)
  end
  local function with_kl(built)
    return function(errors)
      return built { risk = errors / m, kl = 0, m = m }
    end
  end
  return {
    classification = with_kl(bound.classification { delta = delta }),
    catoni = with_kl(bound.catoni { delta = delta, c = 0.7 }),
    kl = with_kl(bound.kl { delta = delta }),
    chernoff = function(errors)
      return bound.chernoff { delta = delta } { risk = errors / m, m = m }
    end,
    binomial = function(errors)
      return bound.binomial { delta = delta } { errors = errors, m = m }
    end,
    betting = function(errors)
      return bound.betting { delta = delta, stake = 0.5 } { log_risk = log_risk(errors, 0.5), kl = 0, m = m }
    end,
    betting_mixture = function(errors)
      local log_risks = { log_risk(errors, stakes[1]), log_risk(errors, stakes[2]), log_risk(errors, stakes[3]) }
      return bound.betting_mixture { delta = delta, stakes = stakes } { log_risks = log_risks, m = m }
    end,
  }
end

describe("bounds", function()
  it("match the reference values", function()
    for _, case in ipairs(reference.bounds) do
      local built = bound[case.name](case.settings)
      expect.close(case.value, built(case.evidence))
      assert.equal(built(case.evidence), built:terms(case.evidence).value)
    end
  end)

  it("invert kl and the binomial tail from above, at tiny delta and huge m", function()
    for _, row in ipairs(precise.chernoff) do
      assert_just_above(row[4], bound.chernoff { delta = row[3] } { risk = row[1], m = row[2] })
    end
    for _, row in ipairs(precise.binomial) do
      assert_just_above(row[4], bound.binomial { delta = row[3] } { errors = row[1], m = row[2] })
    end
  end)

  it("keep the binomial bound between its normal limit and Chernoff's where the tail is cut short", function()
    for _, m in ipairs { 1e9, 1e12, 2 ^ 53 } do
      local value = bound.binomial { delta = 0.05 } { errors = m / 2, m = m }
      assert.is_true(value > 0.5 + 1.6448 * 0.5 / math.sqrt(m))
      assert.is_true(value < bound.chernoff { delta = 0.05 } { risk = 0.5, m = m })
    end
  end)

  it("fail with a chance of at most delta, summed exactly over the outcomes", function()
    local m, delta = 40, 0.1
    for name, of_errors in pairs(on_coins(delta, m)) do
      for step = 0, m - 1 do
        -- The chance peaks just above each value that the bound can take.
        local risk = math.min(of_errors(step) + 1e-9, 1 - 1e-6)
        local chance, failing = (1 - risk) ^ m, 0
        for errors = 0, m do
          failing = failing + (of_errors(errors) < risk and chance or 0)
          chance = chance * (m - errors) * risk / ((errors + 1) * (1 - risk))
        end
        assert(failing <= delta, name)
      end
    end
  end)

  it("give 1 at risk 1, and more than 0 at risk 0", function()
    for _, m in ipairs { 1, 7, 1e6, 2 ^ 53 } do
      for _, delta in ipairs { 5e-324, 0.05, 1 - 1e-16 } do
        for name, of_errors in pairs(on_coins(delta, m)) do
          assert(of_errors(m) == 1, name)
          assert(of_errors(0) > 0 and of_errors(0) <= 1, name)
        end
      end
    end
    expect.close(1 - 0.05 ^ (1 / 50), bound.chernoff { delta = 0.05 } { risk = -0.0, m = 50 })
  end)

  it("solve the mixture's equation, which for one stake is the betting bound", function()
    local mean = bound.betting_mixture { delta = 0.05, stakes = { 0.2, 0.8 } } { log_risks = { 0.04, 0.19 }, m = 90 }
    local wealth = math.exp(-90 * 0.04) / (1 - 0.2 * mean) ^ 90 + math.exp(-90 * 0.19) / (1 - 0.8 * mean) ^ 90
    expect.close(1 / 0.05, wealth / 2)
    for _, m in ipairs { 10, 1e15 } do
      expect.close(
        bound.betting { delta = 1e-3, stake = 0.6 } { log_risk = 0.1, kl = 0, m = m },
        bound.betting_mixture { delta = 1e-3, stakes = { 0.6 } } { log_risks = { 0.1 }, m = m },
        1e-12
      )
    end
  end)

  it("make betting equal Catoni on a 0/1 loss, and Catoni at c = 1 equal Theorem 6", function()
    local evidence = { risk = 0.2, kl = 3, m = 500 }
    local catoni = bound.catoni { delta = 0.05, c = 1 }(evidence)
    expect.close(catoni, bound.classification { delta = 0.05 }(evidence))
    expect.close(catoni, bound.betting { delta = 0.05, stake = 1 - math.exp(-1) } { log_risk = 0.2, kl = 3, m = 500 })
  end)

  it("state Theorems 3, 4, 5 and 25 and Proposition 7", function()
    expect.close(0.9, bound.strong_comparison { c_delta = 1.5 } { distance = 0.3 })
    expect.close(0.9, bound.comparison { c_delta = 1.5 } { squared_distance = 0.09 })
    expect.close(-1.5, bound.exponential_moment { delta = math.exp(-2) } { risk = -2, kl = 3, m = 10 })
    local theorem = bound.ridge_excess_risk { delta = 0.04, c_delta = 2, kappa = 1, regressor_norm = 0.75 }
    expect.close(2 * 16 * (1.75 + 1.25 + 0.75) * 3 * math.log(100) / 100, theorem { m = 1e8 })
    expect.raises("m is too small", theorem, { m = 1000 })
    for k, value in ipairs { 1, 1.356, 1.505, 1.557, 1.574 } do
      local curve = bound.exponential_identity { a = 10 ^ ((k - 1) / 2) }
      expect.close(value, curve { x = 1 }, 5e-4)
      for x = 0, 1, 1 / 16 do
        assert.is_true(curve { x = x } >= x)
      end
    end
  end)

  it("show Theorem 24 false as printed, and true as repaired", function()
    local m, directions = 1400000, 200000
    local risk = (1 - 1 / directions) ^ m
    local squared_norm = 1 / 0.1 + directions * risk * 2 * 0.501 ^ 2 / 0.9
    local printed = bound.kde_as_published { delta = 0.05 } { squared_risk = 0, squared_norm = squared_norm, m = m }
    expect.close(7.3e-4, printed, 1e-5)
    assert.is_true(printed < risk)
    for exponent = -5, 1, 0.25 do
      local repaired = bound.kde { delta = 0.05, variance = 10 ^ exponent }
      assert.is_true(repaired { squared_risk = 0, squared_norm = squared_norm, m = m, dimension = 2 } > risk)
    end
  end)

  it("give their terms and settings", function()
    local theorem = bound.excess_risk { delta = 0.05, alpha = 0.5, t = 0.3, target_norm = 1, c_delta = 2 }
    local terms = theorem:terms { risk = 0.1, kl = 5, m = 100, parameters = 6 }
    expect.close({ 0.1, 0.5, math.log(40) / 10 }, { terms.empirical, terms.complexity, terms.confidence })
    expect.close(terms.value, terms.factor * (terms.empirical + terms.complexity + terms.confidence + terms.epsilon))
    assert.same({ "excess_risk", 0.3 }, { theorem.name, theorem.t })
    assert.is_true(bound.catoni { delta = 0.05, c = 1 }:terms({ risk = 1, kl = 50, m = 10 }).uncapped > 1)
    assert.same({ 0.25, 0.5 }, bound.betting_mixture({ delta = 0.1, stakes = { 0.25, 0.5 } }).stakes)
    assert.equal("bound.classification{delta = 0.05, a = 1}", tostring(bound.classification { delta = 0.05 }))
  end)

  it("refuse what their conditions exclude", function()
    for _, delta in ipairs { 0, 1, -1, 0 / 0, "0.05" } do
      expect.raises("bound.kl: delta must be", bound.kl, { delta = delta })
    end
    expect.raises("needs delta", bound.kl, {})
    expect.raises("takes a table", bound.kl)
    expect.raises('did you mean "delta"', bound.kl, { detla = 0.1 })
    expect.raises("a must be a number of at least 1", bound.classification, { delta = 0.1, a = 0.5 })
    expect.raises("stake must be", bound.betting, { delta = 0.1, stake = 1 })
    expect.raises("stakes[2] must be", bound.betting_mixture, { delta = 0.1, stakes = { 0.5, 1 } })
    expect.raises("stakes must be a list", bound.betting_mixture, { delta = 0.1, stakes = {} })
    local mixture = bound.betting_mixture { delta = 0.1, stakes = { 0.5 } }
    expect.raises("one number for each", mixture, { log_risks = { 1, 1 }, m = 5 })
    expect.raises("risk must be a number from 0 to 1", bound.kl { delta = 0.1 }, { risk = 1.1, kl = 0, m = 5 })
    expect.raises("m must be a whole number", bound.kl { delta = 0.1 }, { risk = 0.1, kl = 0, m = 0 })
    expect.raises('no setting "kl"', bound.chernoff { delta = 0.1 }, { risk = 0.1, kl = 1, m = 5 })
    expect.raises("errors must be a whole number", bound.binomial { delta = 0.1 }, { errors = 1.5, m = 5 })
    expect.raises("can't exceed m", bound.binomial { delta = 0.1 }, { errors = 6, m = 5 })
    expect.raises("alpha must be", bound.absolute_regression, { delta = 0.1, alpha = 1.5, t = 0.5, target_norm = 1 })
    local theorem = bound.absolute_regression { delta = 0.1, alpha = 1, t = 0.5, target_norm = 1e300 }
    expect.raises("parameters must be a whole number from 6", theorem, { risk = 0, kl = 0, m = 5, parameters = 5 })
    expect.raises("overflows", theorem, { risk = 0, kl = 0, m = 5, parameters = 6 })
  end)
end)
