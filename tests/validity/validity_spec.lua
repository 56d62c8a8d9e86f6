local copies = require "pacile.data.copies"
local files = require "tests.validity.files"
local generate = require "tests.support.generate"
local ordinary_use = require "tests.validity.ordinary_use"
local pacile = require "pacile"
local simulation = require "tests.validity.simulation"

local problems = simulation.problems

describe("the simulation", function()
  it("allows 131 false certificates in 2,000", function()
    assert.equal(131, simulation.allowed(2000))
  end)

  it("catches a rate of 15% nine times in ten, even when it is quick", function()
    local rng = pacile.rng(1)
    local function caught_of_2000(rate)
      local caught = 0
      for _ = 1, 2000 do
        caught = caught + (simulation.accepts(function() return rng:uniform() < rate end) and 0 or 1)
      end
      return caught
    end
    assert.is_true(caught_of_2000(0.15) >= 1800 - 3 * 13.4) -- three standard errors
    assert.is_true(caught_of_2000(simulation.DELTA) <= 6)
  end)
end)

describe("without its checks, a certificate", function()
  for _, problem in ipairs(files.problems) do
    if problem.slack then
      it("is no tighter on " .. problem.name, function()
        assert.is_true(files.looseness(problem, 10) <= problem.slack)
      end)
    elseif not (problem.order or problem.name:find("a date")) then
      it("is false on " .. problem.name, function()
        assert.is_true(simulation.failures(problem, files.unchecked.run, 12) > simulation.allowed(12))
      end)
    end
  end
end)

describe("the simulation catches a leak", function()
  local TRIALS = 100

  local function assert_caught(problem, run)
    assert.is_true(simulation.failures(problem, run, TRIALS) > simulation.allowed(TRIALS))
  end

  it("when hold-out also learns from the held rows", function()
    local honest = copies.training
    finally(function()
      copies.training = honest
    end)
    copies.training = function(_, batch)
      return generate.range(1, batch.data:size())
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
    for seed = 1, 300 do
      local held, rows = 0, { x = pacile.matrix.zeros(200, 1) }
      for _, row in ipairs(select(3, pacile.split.held_out(rows, { seed = seed, test_share = 0.2 })).test) do
        held = held + (row > 160 and 1 or 0)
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
      return pacile.certify({ x = sample.x, y = sample.y }, { kernel = "rbf", copies = "independent" })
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
