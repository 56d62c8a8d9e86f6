local goals = require "tests.validity.goals"
local simulation = require "tests.validity.simulation"

local function assert_caught(problem, run, trials)
  assert.is_true(simulation.failures(problem, run, trials) > simulation.allowed(trials))
end

local function planting(module, name, faulty, action)
  local honest = module[name]
  module[name] = function(...)
    return faulty(honest, ...)
  end
  local succeeded, problem = pcall(action)
  module[name] = honest
  assert(succeeded, problem)
end

describe("the simulation catches", function()
  for _, case in ipairs {
    { "rare", "recall", 0.7 }, { "rare", "precision", 0.5 }, { "classes", "coverage", 0.9 }, { "labels", "error", 0.1 },
  } do
    it("a threshold for " .. case[2] .. " that is picked without the test", function()
      planting(require "pacile.certify.evidence", "bound", function(honest, list, delta, sampling)
        local found, place = honest(list, delta, sampling)
        found.bound = list[1]:mean()
        return found, place
      end, function()
        assert_caught(goals.problems[case[1]], goals.method(case[2], case[3]).run, 24)
      end)
    end)
  end

  it("a comparison that counts each row ten times", function()
    planting(require "pacile.certify.evidence", "of", function(honest, values, ...)
      local found = honest(values, ...)
      for _ = 2, 10 do
        found:merge(honest(values, ...))
      end
      return found
    end, function()
      assert_caught(goals.comparison.problem, goals.comparison.method.run, 60)
    end)
  end)

  it("a stage that learns from its own rows", function()
    local noise, all = simulation.problems.noise, nil
    planting(require "pacile.certify.fitting", "run", function(honest, _, job)
      return honest(all, job, 0)
    end, function()
      assert_caught(noise, function(sample, ...)
        all = sample
        return goals.progressive.run(sample, ...)
      end, 20)
    end)
  end)

  local watched = goals.watched[1]

  -- The same bets, but the best of them decides, wherever it started: no mixture over stakes or over starts.
  it("an alarm without the mixture", function()
    assert_caught(watched, function(sample)
      local bound, guesses, wealth = watched.model.certificate.bound, watched.model:predict(sample):column(1), {}
      for row, class in ipairs(sample.y:column(1)) do
        for stake = 1, 8 do
          local loss = guesses[row] ~= class and 1 or 0
          wealth[stake] = math.max(1, wealth[stake] or 1) * (1 + 2 ^ -stake * (loss / bound - 1))
          if wealth[stake] >= 20 then
            return true
          end
        end
      end
    end, 20)
  end)

  it("a verdict that compares two numbers", function()
    assert_caught(watched, function(sample)
      return watched.model:risk(sample) > watched.model.certificate.bound
    end, 30)
  end)
end)
