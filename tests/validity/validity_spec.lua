local holdout = require "pacile.certify.holdout"
local ordinary_use = require "tests.validity.ordinary_use"
local pacile = require "pacile"
local simulation = require "tests.validity.simulation"

local problems = simulation.problems

describe("a certificate falls below the true risk no more often than chance allows", function()
  it("which is 131 times in 2,000", function()
    assert.equal(131, simulation.allowed(2000))
  end)

  for _, case in ipairs(simulation.cases) do
    it(case.problem.name .. ", by " .. case.method.name, function()
      local trials = case.quick_trials or (case.problem.loss or case.problem.m > 1000) and 10 or 40
      assert.is_true(simulation.failures(case.problem, case.method.run, trials) <= simulation.allowed(trials))
    end)
  end
end)

describe("the simulation catches a leak", function()
  local TRIALS = 100

  local function assert_caught(problem, run)
    assert.is_true(simulation.failures(problem, run, TRIALS) > simulation.allowed(TRIALS))
  end

  it("when hold-out also learns from the held rows", function()
    local honest = holdout.certify
    finally(function()
      holdout.certify = honest
    end)
    holdout.certify = function(parts, ...)
      parts.first = parts.all
      return honest(parts, ...)
    end
    assert_caught(problems.noise, simulation.methods[1].run)
  end)

  it("when the held positions depend on the seed alone", function()
    local digest = require "pacile.data.digest"
    local honest = digest.rng
    finally(function()
      digest.rng = honest
    end)
    digest.rng = function(_, seed)
      return pacile.rng(seed)
    end
    -- The seed that holds out the fewest of the last rows, where the rare class lies.
    local unlucky, least = nil, math.huge
    for seed = 1, 40 do
      local order, held = pacile.rng(seed):permutation(200), 0
      for place = 161, 200 do
        held = held + (order[place] > 160 and 1 or 0)
      end
      if held < least then
        unlucky, least = seed, held
      end
    end
    assert_caught(ordinary_use.sorted("class", 200, 200), function(sample)
      return pacile.certify(sample, { kernel = "linear", held_share = 0.2, seed = unlucky })
    end)
  end)

  it("when the rows of a group are counted as independent", function()
    assert_caught(ordinary_use.grouped, function(sample)
      return pacile.certify({ x = sample.x, y = sample.y }, { kernel = "rbf" })
    end)
  end)

  it("when the posterior does not pay its divergence", function()
    local honest = pacile.bound.kl
    finally(function()
      pacile.bound.kl = honest
    end)
    pacile.bound.kl = function(settings)
      return function(evidence)
        return honest(settings) { risk = evidence.risk, kl = evidence.kl / 1000, m = evidence.m }
      end
    end
    assert_caught(problems.noise, simulation.methods[6].run)
  end)

  it("when correlated labels are counted as independent trials", function()
    assert_caught(problems.correlated, function(sample)
      local model, certificate = pacile.certify(sample)
      local trials = certificate.m * #sample.label_names
      local errors = math.floor(certificate.empirical_risk * trials + 0.5)
      return model, { predictor = "mean",
        bound = pacile.bound.binomial { delta = 0.05 } { errors = errors, m = trials } }
    end)
  end)
end)
