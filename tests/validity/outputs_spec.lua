local evidence = require "pacile.certify.evidence"
local outputs = require "tests.validity.outputs"
local pacile = require "pacile"
local simulation = require "tests.validity.simulation"
local subgroups = require "pacile.data.subgroups"

local function assert_caught(name, faulty, problem, run, trials, module)
  module = module or evidence
  local honest = module[name]
  module[name] = function(...)
    return faulty(honest, ...)
  end
  local succeeded, failures = pcall(simulation.failures, problem, run, trials)
  module[name] = honest
  assert(succeeded, failures)
  assert.is_true(failures > simulation.allowed(trials))
end

local function without_the_test(honest, list, delta, sampling)
  local found, place = honest(list, delta, sampling)
  found.bound = list[1]:mean()
  return found, place
end

describe("on given outputs, the simulation catches", function()
  for _, name in ipairs { "several", "by_class", "interval", "graded", "false_positives", "in_subgroups" } do
    local case = outputs.named[name]
    it(("a threshold for %s, on %s, that is picked without the test"):format(case.method.name, case.problem.name),
      function()
        assert_caught("bound", without_the_test, case.problem, case.method.run, name == "false_positives" and 50 or 12)
      end)
  end

  it("subgroups that do not share δ", function()
    local case = outputs.named.subgroups
    assert_caught("bound", function(honest, list, _, sampling)
      return honest(list, simulation.DELTA, sampling)
    end, case.problem, case.method.run, 50)
  end)

  it("a bound that takes the rows of a group to be independent", function()
    local case = outputs.named.groups
    assert_caught("by_unit", function(_, values)
      return values
    end, case.problem, case.method.run, 120)
  end)

  for _, case in ipairs { outputs.named.copies, outputs.named.refitted_on_copies } do
    it("copies that are taken to be independent, by " .. case.method.name, function()
      assert_caught("bound", function(honest, list, delta, sampling)
        return honest({ list[1] }, delta, sampling)
      end, case.problem, case.method.run, 50)
    end)
  end

  for _, case in ipairs { outputs.named.refitted, outputs.named.retested } do
    it("a goal that is not tested, by " .. case.method.name, function()
      case.method.run(case.problem.draw(pacile.rng(0))) -- the saved rule is made honestly
      assert_caught("bound", without_the_test, case.problem, case.method.run, 50)
    end)
  end

  it("a monitor of the goal that also watches the loss", function()
    assert.is_true(simulation.failures(outputs.wave, outputs.monitor({}).run, 8) > simulation.allowed(8))
  end)

  it("a monitor that holds every row to each subgroup's claims", function()
    outputs.watched.model()
    assert_caught("split", function(honest, places, count, values, rows)
      local parts = honest(places, count, values, rows)
      for place in ipairs(parts) do
        parts[place] = { values = values, rows = rows }
      end
      return parts
    end, outputs.watched, outputs.monitor({ goal_only = true }).run, 8, subgroups)
  end)

  it("a verdict that tests each subgroup at the whole α", function()
    assert_caught("bound", function(honest, list, _, sampling)
      return honest(list, 0.05, sampling)
    end, outputs.watched, outputs.verdict.run, 16)
  end)
end)
