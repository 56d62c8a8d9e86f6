local expect = require "tests.support.expect"
local pacile = require "pacile"
local true_level = require("tests.validity.goals").true_level

local function generated(rows, seed, answer, fields)
  local rng, data = pacile.rng(seed), { y = {} }
  data.x = rng:normal(rows, 2)
  for row = 1, rows do
    data.y[row] = answer(data.x:get(row, 1) + 0.4 * rng:normal(), data.x:get(row, 2) + 0.4 * rng:normal())
  end
  for key, value in pairs(fields or {}) do
    data[key] = value
  end
  return pacile.data.new(data)
end

local function screening(rows, seed)
  return generated(rows, seed, function(a) return a > 1 and 1 or 2 end, { class_names = { "sick", "well" } })
end

local function levels(rows, seed)
  return generated(rows, seed, function(a) return a < -0.5 and 1 or a < 0.5 and 2 or 3 end,
    { class_names = { "low", "middle", "high" } })
end

local function tagged(rows, seed)
  return generated(rows, seed, function(a, b) return { a > 0 and 1 or 0, b > 0.5 and 1 or 0, a + b > 1 and 1 or 0 } end)
end

local function prices(rows, seed)
  return generated(rows, seed, function(a) return math.exp(a) end, { quantity_names = { "price" } })
end

local function certify(data, goal, options)
  options = options or {}
  options.goal, options.kernel = goal, "linear"
  return pacile.certify(data, options)
end

local function recomputed(used)
  return pacile.bound[used.name](used.settings)(used.evidence)
end

describe("a goal", function()
  for _, case in ipairs {
    { "recall", 0.9, screening }, { "precision", 0.8, screening }, { "recall", 0.8, levels },
    { "recall", 0.9, tagged }, { "precision", 0.85, tagged }, { "coverage", 0.95, levels }, { "coverage", 0.9, prices },
    { "error", 0.15, levels }, { "error", 0.07, tagged }, { "error", 0.55, prices },
  } do
    local name, asked, source = table.unpack(case)
    it(("of %s = %s is met with little to spare, and measured as the outputs show"):format(name, asked), function()
      local data = source(3000, 1)
      local model, certificate = certify(data, { [name] = asked }, { held_share = 0.5 })
      local goal, held = certificate.goal, select(2, pacile.split.held_out(data, { test_share = 0.5 }))
      assert.same({ name, asked, true, asked }, { goal.name, goal.asked, goal.met, goal.supported })
      expect.close(true_level(model, goal, held, 1), goal.measured, 1e-12)
      expect.close(model:risk(held), certificate.empirical_risk, 1e-12)
      local allowed = name == "error" and asked / certificate.range[2] or 1 - asked
      local shown = recomputed(goal.inequality)
      assert.is_true(shown <= allowed and shown > 0.85 * allowed)
      assert.is_true(goal.inequality.settings.delta + certificate.inequality.settings.delta <= 0.05 + 1e-15)
      assert.truthy(tostring(certificate):find("The goal is met", 1, true))
    end)
  end

  it("has the cost that the outputs show", function()
    local function costs(data, goal)
      local model, certificate = certify(data, goal, { held_share = 0.5 })
      local held = select(2, pacile.split.held_out(data, { test_share = 0.5 }))
      return certificate.goal.cost, model:predict(held), model, held
    end
    local cost, outputs, model, held = costs(screening(800, 1), { recall = 0.8 })
    expect.close(1 - true_level(model, { name = "precision", positive = "sick" }, held, 1), cost, 1e-12)
    assert.same({ 400, 1 }, { outputs:shape() })
    cost, outputs = costs(levels(800, 1), { coverage = 0.9 })
    expect.close(outputs:sum() / 400, cost, 1e-12)
    cost, outputs = costs(prices(800, 1), { coverage = 0.9 })
    expect.close((outputs:select_columns { 2 } - outputs:select_columns { 1 }):mean(), cost, 1e-9)
    cost, outputs = costs(levels(800, 1), { error = 0.2 })
    local abstained = 0
    for _, class in ipairs(outputs:column(1)) do
      abstained = abstained + (class ~= class and 1 or 0)
    end
    expect.close(abstained / 400, cost, 1e-12)
  end)

  it("makes a threshold's main bound pay for every threshold in the list", function()
    local _, certificate = certify(screening(800, 1), { recall = 0.8 })
    assert.is_true(certificate.inequality.settings.delta < 0.01 / 100)
  end)

  it("shapes the answers: a set, an interval, or nothing", function()
    assert.same({ "low", "middle" }, certify(levels(1000, 1), { coverage = 0.95 }):answer { -0.6, 0 })
    local interval = certify(prices(1000, 1), { coverage = 0.9 }):answer { 0, 0 }
    assert.is_true(interval.low < 1 and 1 < interval.high and interval[1] == interval.low)
    local careful = certify(levels(2000, 1), { error = 0.15 })
    assert.is_nil(careful:answer { 0.45, 0 })
    assert.is_nil(careful:predict_one { 0.45, 0 })
    assert.equal("high", careful:answer { 3, 0 })
    assert.equal("high", careful:with {}:answer { 0.7, 0 })
  end)

  it("gives narrower intervals where the errors are smaller", function()
    local rng, x, y = pacile.rng(1), {}, {}
    for row = 1, 3000 do
      x[row] = { rng:uniform() }
      y[row] = 10 * x[row][1] + x[row][1] ^ 3 * rng:normal()
    end
    local model = certify({ x = x, y = y }, { coverage = 0.9 })
    local near, far = model:answer { 0.2 }, model:answer { 0.9 }
    assert.is_true(far.high - far.low > 4 * (near.high - near.low))
  end)

  it("answers every row when the model is good enough", function()
    assert.equal(0, select(2, certify(levels(600, 1), { error = 0.6 })).goal.cost)
  end)

  it("that too few rows can't support says what they do support, and how many would do", function()
    local _, certificate = certify(screening(300, 1), { recall = 0.97 })
    local goal = certificate.goal
    assert.is_false(goal.met)
    expect.close(1 - recomputed(goal.inequality), goal.supported, 1e-12)
    assert.is_true(goal.supported > 0.7 and goal.supported < 0.97 and goal.cost < 0.8)
    assert.truthy(tostring(certificate):find("is not met.*more rows"))
    assert.is_true(select(2, certify(screening(300 + 2 * goal.more_rows, 1), { recall = 0.97 })).goal.met)
  end)

  it("is not met on noise, nor when the held rows have no positive one", function()
    local noise = screening(600, 1)
    noise.x = pacile.rng(9):normal(600, 2)
    for _, goal in ipairs { { precision = 0.8 }, { error = 0.01 } } do
      assert.is_false(select(2, certify(noise, goal)).goal.met)
    end
    local never = generated(40, 1, function() return 2 end, { class_names = { "sick", "well" } })
    local model, certificate = certify(never, { recall = 0.5 })
    assert.same({ false, 0, 0, "sick" },
      { certificate.goal.met, certificate.goal.m, certificate.goal.supported, certificate.goal.positive })
    assert.equal(certificate:to_json(), assert(pacile.decode(model:encode())).certificate:to_json())
  end)

  it("is about the rarest class, or the one that is named", function()
    local function positive(names, given)
      local data = screening(200, 1)
      data.class_names = names
      return select(2, certify(data, { recall = 0.5 }, { positive = given })).goal.positive
    end
    assert.equal("a", positive { "a", "b" })
    assert.equal("b", positive({ "a", "b" }, "b"))
    assert.equal("b", positive({ "a", "b" }, 2))
    assert.equal("1", positive({ "0", "1" }, 1))
    assert.equal("'1'", positive({ "'-1'", "'1'" }, 1))
    expect.raises("no such class", positive, { "0", "1" }, 2)
    expect.raises('did you mean "sick"', positive, { "sick", "well" }, "sik")
  end)

  it("counts groups, not rows", function()
    local data = levels(900, 1)
    data.groups = {}
    for row = 1, 900 do
      data.groups[row] = row % 150
    end
    local _, certificate = certify(data, { coverage = 0.8 })
    assert.same({ 75, "gaffke" }, { certificate.goal.m, certificate.goal.inequality.name })
  end)

  it("counts a class or a tag that the model lacks as missed", function()
    local model, fresh = certify(levels(1000, 1), { coverage = 0.9 }), levels(400, 2)
    fresh.class_names = { "low", "middle", "high", "new" }
    for row = 1, 200 do
      fresh.y:set(row, 1, 4)
    end
    local goal = model:certify(fresh).goal
    assert.is_true(not goal.met and goal.measured <= 0.5)

    local function parsed(last, options)
      local lines = { "x,tags" }
      for row = 1, 200 do
        lines[row + 1] = ("%d,%s"):format(row % 2 * 1000 + row + #last, (row % 2 == 0 and "a" or "b") .. last)
      end
      return assert(pacile.data.parse(table.concat(lines, "\n"), options))
    end
    local tagger = certify(parsed("", { tags = "tags" }), { recall = 0.8 })
    expect.close(0.5, tagger:certify(parsed(";new", { like = tagger })).goal.measured, 0.1)
  end)

  it("can be set for a fitted model on fresh rows, and tested again on others", function()
    local fitted = pacile.learner.ridge {}:fit(screening(300, 1))
    local certificate, model = fitted:certify(screening(2000, 2), { goal = { recall = 0.85 } })
    assert.same({ true, 1400 }, { certificate.goal.met, certificate.m })
    assert.is_true(true_level(model, certificate.goal, screening(5000, 3), 1) > 0.85)
    local again, same = model:certify(screening(500, 4))
    assert.same({ "recall", 0.85 }, { again.goal.name, again.goal.asked })
    expect.close(true_level(model, again.goal, screening(500, 4), 1), again.goal.measured, 1e-12)
    assert.equal(model:predict(screening(50, 5)), same:predict(screening(50, 5)))
  end)

  it("takes a loss of the user's own, and sequences", function()
    local words = generated(900, 1, function(a) return a > 0 and "up" or "down" end)
    local loss = pacile.loss.custom { candidates = { "up", "down" }, range = 1, loss = function(z, y)
      return z == y and 0 or 1
    end }
    local model, certificate = pacile.certify(words, { goal = { error = 0.08 },
      learner = pacile.learner.ridge { loss = loss } })
    assert.is_true(certificate.goal.met)
    assert.same({ "up", false }, model:predict { { 2, 0 }, { 0, 0 } })

    local rng, tokens, tags = pacile.rng(1), {}, {}
    for row = 1, 400 do
      local is_clear = row % 2 == 0
      tokens[row] = { is_clear and "clear" or "vague", "word" }
      tags[row] = (is_clear or rng:uniform() < 0.5) and { "A", "A" } or { "B", "B" }
    end
    local tagger = pacile.certify(pacile.data.new { tokens = tokens, tags = tags }, { goal = { error = 0.1 } })
    assert.same({ { "A", "A" } }, { tagger:answer { "clear", "word" } })
    assert.is_nil(tagger:answer { "vague", "word" })
  end)

  it("reports progress, and can be cancelled", function()
    expect.raises("testing thresholds: cancelled", certify, levels(200, 1), { coverage = 0.9 }, {
      progress = function(progress)
        return progress.stage ~= "testing thresholds"
      end,
    })
  end)

  it("is fitted on fresh sequences", function()
    local tokens, tags = {}, {}
    for row = 1, 120 do
      tokens[row] = { "see", row % 3 == 0 and "Ann" or "it", "w" .. row }
      tags[row] = { "O", row % 3 == 0 and "N" or "O", "O" }
    end
    local train, fresh = pacile.split.held_out(pacile.data.new { tokens = tokens, tags = tags })
    local model = assert(pacile.decode(pacile.learner.chain {}:fit(train):encode()))
    assert.is_true(model:certify(fresh, { goal = { error = 0.3 }, copies = "independent" }).goal.met)
  end)

  it("is refused where it means nothing", function()
    local data = levels(60, 1)
    expect.raises("or any of recall, precision", certify, data, { recall = 0.9, coverage = 0.9 })
    expect.raises('did you mean "recall"', certify, data, { recal = 0.9 })
    expect.raises("strictly between 0 and 1", certify, data, { recall = 90 })
    expect.raises("the range of the error rate", certify, data, { error = 2 })
    expect.raises("positive goes with", certify, data, { coverage = 0.9 }, { positive = "low" })
    expect.raises("does not go with method", certify, data, { recall = 0.9 }, { method = "progressive" })
    expect.raises("needs classes or quantities", certify, tagged(60, 1), { coverage = 0.9 })
    expect.raises("two or more classes", certify, prices(60, 1), { recall = 0.9 })
    expect.raises("label sets", certify, tagged(60, 1), { recall = 0.9 }, { positive = "y1" })
    expect.raises("allows any set", certify, tagged(60, 1), { recall = 0.9 },
      { loss = pacile.loss.top_k { labels = 3, k = 2 } })
    local plain = { fit = function() return { predict = function() end } end }
    expect.raises("needs a method scores(x)", pacile.certify, data, { goal = { recall = 0.9 }, learner = plain })
  end)

  it("runs on as few as two rows", function()
    for rows = 2, 9 do
      for _, case in ipairs { { levels, { recall = 0.9 } }, { levels, { error = 0.1 } },
        { tagged, { precision = 0.9 } }, { prices, { coverage = 0.9 } } } do
        assert.is_false(select(2, certify(case[1](rows, rows), case[2])).goal.met)
      end
    end
  end)
end)
