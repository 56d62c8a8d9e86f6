local expect = require "tests.support.expect"
local pacile = require "pacile"
local reference = require "tests.support.reference"

local prior = pacile.prior

describe("the prior", function()
  it("matches the reference", function()
    local made, expected = prior(reference.prior.settings), reference.prior
    expect.close({ expected.ceiling, expected.variance, expected.lambda }, { made.ceiling, made.variance, made.lambda })
    expect.close(
      { 1, math.sqrt(expected.ceiling), math.sqrt(expected.variance), 0.3 },
      { made:std("unit"), made:std("wide"), made:std("prior"), made:std(0.3) }
    )
  end)

  it("gives K_U and K_W as Equations 25 and 26 do", function()
    local made = prior { m = 50, alpha = 0.5, t = 0.4, kappa = 1 / 1.5 }
    local function kl(posterior)
      return made:kl { posterior = posterior, parameters = 10, squared_norm = 3 }
    end
    expect.close(3 / 1.8 + 5 * (math.log(0.4) + math.log(2.25) - 1 + 1 / 0.9), kl("unit"))
    expect.close(3 / 1.8 + 5 * (math.log(0.4) - 1 + 1 / 0.4), kl("wide"))
    expect.close(3 / 1.8, kl("prior"))
    expect.close(0.6850842951, made.threshold)
  end)

  it("picks the posterior with the smaller KL on both sides of t0", function()
    for _, kappa in ipairs { 0.1, 1 / 1.5, 1, 3 } do
      for t = 0.02, 0.99, 0.04 do
        local made = prior { m = 50, t = t, kappa = kappa }
        local unit = made:kl { posterior = "unit", parameters = 8 }
        local wide = made:kl { posterior = "wide", parameters = 8 }
        assert.equal(unit < wide and "unit" or "wide", made.best_posterior)
      end
    end
  end)

  it("gives Equation 29 as printed, with the minima of Figure 4", function()
    local n, m, alpha, g = 100, 1e4, 0.3, 10
    local sizes = { parameters = n, target_norm = g }
    for kappa, minimum in pairs { [0.5] = 3.035, [1] = 3.787, [2] = 5.336 } do
      local least = math.huge
      for k = 0, 99 do
        local t = 10 ^ (-3 + 2.99 * k / 99)
        local f, growth = (1 - t) / t, m ^ (1 - 2 * alpha)
        local first = math.log(1 + g / math.sqrt(2 * f * growth)) + (math.log(growth / kappa ^ 2 / f) - 1) / 2
        local second = kappa ^ 2 / t * (1 + g * g / n) + g * g / n * (1 + 1 / f)
        local penalty = prior({ m = m, alpha = alpha, t = t, kappa = kappa }):penalty(sizes)
        expect.close(n / m ^ alpha * first + n / (2 * m ^ (1 - alpha)) * second, penalty)
        least = math.min(least, penalty)
      end
      expect.close(minimum, least, 2e-4)
      local t, penalty = prior({ m = m, alpha = alpha, kappa = kappa }):best_t(sizes)
      assert.is_true(penalty <= least)
      for _, factor in ipairs { 0.9999, 1.0001 } do
        assert.is_true(prior({ m = m, alpha = alpha, t = t * factor, kappa = kappa }):penalty(sizes) > penalty)
      end
    end
  end)

  it("gives the epsilon of the reference's Theorem 9", function()
    local epsilon = prior(reference.prior.settings):epsilon { parameters = 40, target_norm = 1.25 }
    expect.close(reference.bounds[8].value, 0.069 + (13.6 + math.log(40)) / 2363 ^ 0.42 + epsilon)
  end)

  it("refuses settings outside Theorem 10", function()
    expect.raises("t must be", prior, { m = 5, t = 1, kappa = 1 })
    expect.raises("alpha must be", prior, { m = 5, alpha = 0, kappa = 1 })
    expect.raises("needs the setting kappa", prior, { m = 5 })
    expect.raises("overflows or vanishes", prior, { m = 5, kappa = 1e200 })
    local made = prior { m = 5, kappa = 1 }
    expect.raises("the posterior must be", made.std, made, "narrow")
    expect.raises("parameters must be", made.epsilon, made, { parameters = 5, target_norm = 1 })
  end)
end)
