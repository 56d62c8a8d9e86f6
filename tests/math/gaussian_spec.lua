local expect = require "tests.support.expect"
local pacile = require "pacile"
local reference = require "tests.support.reference"

local gaussian, matrix = pacile.gaussian, pacile.matrix

describe("a gaussian", function()
  local covariance = { { 2, 0.6 }, { 0.6, 0.5 } }
  local full = gaussian { mean = { { 1, -1 } }, covariance = covariance }
  local round = gaussian { mean = { { 0.5, 0 } }, std = 1.5 }

  it("matches the reference KL", function()
    local standard = gaussian { mean = matrix.zeros(5, 3), std = 1 }
    expect.close(reference.kl_from_standard_normal, gaussian({ mean = reference.w, std = reference.std }):kl(standard))
    assert.equal(0, standard:kl(standard))
  end)

  it("follows Proposition 11 for general covariances", function()
    local determinant, inverse = 0.64, matrix.new { { 0.5, -0.6 }, { -0.6, 2 } } / 0.64
    local shift = matrix.new { { 0.5, -1 } }
    local function proposition(log_ratio, trace, distance)
      return (log_ratio - 2 + trace + distance) / 2
    end
    expect.close(proposition(math.log(2.25 ^ 2 / determinant), 2.5 / 2.25, 1.25 / 2.25), full:kl(round))
    local other = { { 1, -0.5 }, { -0.5, 3 } }
    expect.close(
      proposition(math.log(determinant / 2.75), inverse:dot(other), (shift * inverse):dot(shift)),
      gaussian({ mean = round.mean, covariance = other }):kl(full)
    )
    expect.close(gaussian({ mean = round.mean, covariance = { { 2.25, 0 }, { 0, 2.25 } } }):kl(full), round:kl(full))
  end)

  it("draws samples with its covariance, whose mean log ratio is the KL", function()
    local rng, count = pacile.rng(3), 20000
    local moments, ratio = matrix.zeros(2, 2), 0
    for _ = 1, count do
      local v = full:sample(rng)
      moments:add_scaled((v - full.mean):transpose() * (v - full.mean), 1 / count)
      v = round:sample(rng)
      ratio = ratio + (round:log_density(v) - full:log_density(v)) / count
    end
    expect.close(covariance, moments, 0.04)
    expect.close(round:kl(full), ratio, 0.04)
  end)

  it("has a normalised density, whose gradient in the mean is the score", function()
    expect.close(-math.log(2 * math.pi * 0.8), full:log_density(full.mean))
    expect.close(-math.log(2 * math.pi * 2.25) - 2, round:log_density { { 0.5, 3 } })
    local v = matrix.new { { 0.3, 0.9 } }
    for _, q in ipairs { full, round } do
      for column, nudge in ipairs { matrix.new { { 1e-4, 0 } }, matrix.new { { 0, 1e-4 } } } do
        expect.close((q:log_density(v - nudge) - q:log_density(v + nudge)) / 2e-4, q:score(v):get(1, column), 1e-8)
      end
    end
  end)

  it("can't be changed, even through the matrix it was made from", function()
    local mean = matrix.new { { 1, 2 } }
    local q = gaussian { mean = mean, std = 0.5 }
    mean:set(1, 1, 9)
    assert.same({ { { 1, 2 } }, 0.5 }, { q.mean:to_table(), q.std })
    assert.is_nil(full.std)
    expect.raises("read-only", q.mean.set, q.mean, 1, 1, 0)
    expect.raises("can't be changed", function()
      q.std = 2
    end)
    assert.equal("gaussian over 1 x 2 matrices, std 0.5", tostring(q))
  end)

  it("names what is wrong with its input", function()
    expect.raises("either std or covariance", gaussian, { mean = { { 1 } } })
    expect.raises("std must be a number above 0", gaussian, { mean = { { 1 } }, std = 0 })
    expect.raises("mean", gaussian, { mean = { { 0 / 0 } }, std = 1 })
    expect.raises("mean", gaussian, { std = 1 })
    expect.raises("must be 2 x 2", gaussian, { mean = { { 1, 2 } }, covariance = { { 1 } } })
    expect.raises("positive definite", gaussian, { mean = { { 1, 2 } }, covariance = { { 1, 2 }, { 2, 1 } } })
    expect.raises("symmetric", gaussian, { mean = { { 1, 2 } }, covariance = { { 1, 0.5 }, { 0, 1 } } })
    expect.raises("one shape", round.kl, round, gaussian { mean = { { 1 } }, std = 1 })
    expect.raises("must be 1 x 2", round.score, round, { { 1 } })
    expect.raises("overflows", round.kl, round, gaussian { mean = { { 1, 1 } }, std = 1e-300 })
  end)
end)
