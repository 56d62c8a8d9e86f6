local expect = require "tests.support.expect"
local pacile = require "pacile"

local matrix, optimize, schedule = pacile.matrix, pacile.optimize, pacile.schedule

local function rosenbrock(w, into)
  local a, b = w:get(1, 1), w:get(1, 2)
  into:set(1, 1, -400 * a * (b - a * a) - 2 * (1 - a)):set(1, 2, 200 * (b - a * a))
  return 100 * (b - a * a) ^ 2 + (1 - a) ^ 2, into
end

local function bowl(w)
  return w:dot(w) / 2, w
end

local function of_one_number(f)
  return function(w)
    local value, slope = f(w:get(1, 1))
    return value, slope and { { slope } }
  end
end

describe("L-BFGS", function()
  it("follows Rosenbrock's valley without ever rising, and leaves the start alone", function()
    local start = matrix.new { { -1.2, 1 } }
    local w, report = optimize.lbfgs(rosenbrock, start, { tolerance = 1e-12 })
    expect.close({ { 1, 1 } }, w, 1e-8)
    assert.same({ true, "tolerance", report.steps + 1 }, { report.converged, report.stopped, #report.history })
    assert.is_true(report.steps < 60)
    for step = 1, report.steps do
      assert.is_true(report.history[step + 1] <= report.history[step])
    end
    assert.same({ { -1.2, 1 } }, start:to_table())
  end)

  it("solves a least-squares problem at any scale, past the precision of its values", function()
    local rng = pacile.rng(1)
    local a, b = rng:normal(60, 30), rng:normal(60, 1)
    local solution = (a:transpose() * a):solve(a:transpose() * b)
    for _, scale in ipairs { 1e-100, 1, 1e100 } do
      for _, unit in ipairs { 1e-8, 1, 1e8 } do
        local w, report = optimize.lbfgs(function(w)
          local r = a * w / unit - b
          return scale * r:dot(r), a:transpose() * r * (2 * scale / unit)
        end, matrix.zeros(30, 1), { tolerance = 1e-12 })
        assert.is_true(report.converged)
        expect.close(solution, w / unit)
      end
    end
  end)

  it("leaves a concave plateau, and backs off from outside the domain", function()
    local well = of_one_number(function(x)
      return -math.exp(-x * x), 2 * x * math.exp(-x * x)
    end)
    expect.close({ { 0 } }, optimize.lbfgs(well, { { 4.3 } }), 1e-8)
    local barrier = of_one_number(function(x)
      if x <= 0 then
        return math.huge
      end
      return 100 * x - math.log(x), 100 - 1 / x
    end)
    expect.close({ { 0.01 } }, optimize.lbfgs(barrier, { { 0.5 } }), 1e-8)
  end)

  it("reports a stall at a kink, on a wrong gradient and without a minimum", function()
    for _, f in ipairs {
      function(x)
        return math.abs(x - 0.1) + 1, x > 0.1 and 1 or -1
      end,
      function(x)
        return x * x, -2 * x
      end,
      function(x)
        return x, 1
      end,
    } do
      local w, report = optimize.lbfgs(of_one_number(f), { { 3 } })
      assert.is_false(report.converged)
      assert.equal(f(w:get(1, 1)), report.objective)
      assert.is_true(report.objective <= f(3))
    end
  end)

  it("allocates only its history once its memory is full", function()
    local used = {}
    collectgarbage("stop")
    optimize.lbfgs(rosenbrock, { { -1.2, 1 } }, {
      memory = 3,
      callback = function(state)
        used[1] = state.step == 17 and collectgarbage("count") or used[1] or 0
        used[2] = state.step == 30 and collectgarbage("count") or used[2] or 0
      end,
    })
    collectgarbage("restart")
    assert.is_true(used[1] > 0)
    assert.equal(used[1], used[2])
  end)
end)

describe("the loop", function()
  it("counts steps from 1, and takes any function as a schedule", function()
    local w, report = optimize.descend(bowl, { { 1 } }, {
      steps = 3,
      schedule = function(step)
        return 1 / (step + 1)
      end,
    })
    expect.close({ { 1 / 4 } }, w)
    expect.close({ 1 / 2, 1 / 8, 1 / 18, 1 / 32 }, report.history)
    assert.same({ false, "steps", 3 }, { report.converged, report.stopped, report.steps })
  end)

  it("stops at a callback's word, cancels from progress, and can yield", function()
    local _, report = optimize.lbfgs(rosenbrock, { { -1.2, 1 } }, {
      callback = function(state)
        return state.step < 4
      end,
    })
    assert.same({ "callback", 4 }, { report.stopped, report.steps })
    local run = coroutine.wrap(optimize.lbfgs)
    assert.equal(1, run(rosenbrock, { { -1.2, 1 } }, { progress = coroutine.yield }).done)
    assert.equal(2, run().done)
    expect.raises("cancelled", run, false)
  end)

  it("names divergence and misuse", function()
    for _, rate in ipairs { 3, 1e300 } do
      local settings = { schedule = schedule.constant { rate = rate } }
      expect.raises("diverged at step", optimize.descend, bowl, { { 1 } }, settings)
    end
    expect.raises("the schedule must give", optimize.descend, bowl, { { 1 } }, { schedule = function() end })
    expect.raises("needs the setting rate", optimize.descend, bowl, { { 1 } }, { schedule = schedule.constant() })
    expect.raises("the objective must be", optimize.lbfgs, 3, { { 1 } })
    expect.raises("must return a number", optimize.lbfgs, function() end, { { 1 } })
    expect.raises("not finite at the start", optimize.lbfgs, bowl, { { 1e200 } })
  end)
end)

describe("schedules", function()
  it("follow their formulas", function()
    expect.close(0.3, schedule.constant { rate = 0.3 }(9))
    expect.close(1 / 8, schedule.polynomial { offset = 12, power = 0.75 }(4))
    local cosine = schedule.cosine { rate = 3, final = 1, steps = 10 }
    expect.close({ 3, 2, 1, 1 }, { cosine(1), cosine(6), cosine(11), cosine(50) })
    expect.close(1 / 6, schedule.adaptive { radius = 2 }(3, { gradient_squares = 36, convexity = 1 }))
  end)

  it("take their defaults from the run", function()
    local state = { smoothness = 8, steps = 10 }
    expect.close({ 1 / 8, 1 / 16 }, { schedule.constant()(5, state), schedule.cosine()(6, state) })
    expect.close(1 / (16 + 65) ^ 0.75, schedule.polynomial { power = 0.75 }(65, state))
  end)
end)
