local pacile = require "pacile"
local sequences = require "tests.validity.sequences"
local simulation = require "tests.validity.simulation"

it("the simulation catches a bound that counts tokens as independent trials", function()
  local failures = simulation.failures(sequences.cases[1].problem, function(sample, problem, seed)
    local model, certificate = sequences.holdout.run(sample, problem, seed)
    local trials = math.floor(certificate.m * pacile.metrics.spans(sample.tags, sample.tags).tokens / sample:size())
    local errors = math.floor(certificate.empirical_risk * trials + 0.5)
    return model, { predictor = "mean", bound = pacile.bound.binomial { delta = 0.05 } { errors = errors, m = trials } }
  end, 100)
  assert.is_true(failures > simulation.allowed(100))
end)
