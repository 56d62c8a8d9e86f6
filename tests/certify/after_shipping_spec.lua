local expect = require "tests.support.expect"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

-- `shift` moves the boundary between the classes.
local function generated(rows, seed, shift)
  local rng, y = pacile.rng(seed), {}
  local x = rng:normal(rows, 2)
  for row = 1, rows do
    y[row] = x:get(row, 1) + 0.4 * rng:normal() > (shift or 0.5) and 2 or 1
  end
  return pacile.data.new { x = x, y = y, class_names = { "no", "yes" } }
end

local ridge = pacile.learner.ridge {}
local model, certificate = pacile.certify(generated(1000, 1), { kernel = "linear" })
local poor = ridge:fit(generated(200, 2, -0.5))

describe("pacile.compare", function()
  it("finds the better model, whichever comes first", function()
    local fresh = generated(600, 3)
    local found, swapped = pacile.compare(model, poor, fresh), pacile.compare(poor, model, fresh)
    assert.same({ "first", "second" }, { found.better, swapped.better })
    expect.close(model:risk(fresh) - poor:risk(fresh), found.difference, 1e-12)
    assert.is_true(found.low < found.difference and found.difference < found.high and found.high < 0)
    assert.same({ found.low, found.high }, { -swapped.high, -swapped.low })
    assert.truthy(tostring(found):find("The first model is better, with 95% confidence", 1, true))
  end)

  it("gains from the pairing, and calls no winner between equals", function()
    local found = pacile.compare(model, model, generated(600, 3))
    assert.is_nil(found.better)
    assert.is_true(found.low < 0 and found.high > 0 and found.high < 0.01)
  end)

  it("counts groups, and refuses the training rows", function()
    local fresh = generated(100, 3)
    local doubled = pacile.data.concat { fresh, fresh }
    assert.equal(100, pacile.compare(model, poor, doubled, { groups = "duplicates" }).m)
    assert.equal(100, pacile.compare(model, poor, doubled).m)
    assert.equal(200, pacile.compare(model, poor, doubled, { copies = "independent" }).m)
    expect.raises("needs fresh rows", pacile.compare, poor, model, generated(1000, 1))
  end)

  it("measures both models by one loss", function()
    local function amounts(seed, scale)
      local x = pacile.rng(seed):normal(300, 1)
      return pacile.data.new { x = x, y = x * scale, quantity_names = { "amount" } }
    end
    local small, large = ridge:fit(amounts(1, 1)), ridge:fit(amounts(2, 10))
    local found = pacile.compare(small, large, amounts(3, 10))
    assert.equal("second", found.better)
    assert.is_true(found.risks[1] > small.loss.range[2])
    local ordered = pacile.learner.ridge { loss = pacile.loss.ordinal { levels = 2 } }:fit(generated(50, 4))
    expect.raises("losses differ", pacile.compare, model, ordered, generated(50, 5))
    assert.equal("ordinal", pacile.compare(model, ordered, generated(50, 5), { loss = ordered.loss }).loss)
    expect.raises("gives classes", pacile.compare, model, small, generated(50, 5))
  end)

  it("compares the guesses of a model that gives sets, and says so", function()
    local sets = pacile.certify(generated(1000, 1), { kernel = "linear", goal = { coverage = 0.97 } })
    local found = pacile.compare(sets, model, generated(300, 3))
    assert.equal(0, found.difference)
    assert.truthy(found.warnings[1]:find("best single guesses"))
  end)
end)

describe("pacile.monitor", function()
  it("has the evidence of its definition", function()
    local losses, bound, expected = { 0, 1, 1, 0, 1 }, certificate.bound, 1 / 6
    for start = 1, #losses do
      for stake = 1, 8 do
        local wealth = 1 / (start * (start + 1))
        for row = start, #losses do
          wealth = wealth * (1 + 2 ^ -stake / bound * (losses[row] - bound))
        end
        expected = expected + wealth / 8
      end
    end
    local monitor = pacile.monitor(model)
    assert.same({ 1, 0, false }, { monitor.evidence, monitor.rows, monitor.alarm })
    expect.close(expected, monitor:add(losses).evidence, 1e-12)
  end)

  it("stays quiet on the same source, raises the alarm after a change, and keeps it raised", function()
    local monitor = pacile.monitor(model):add(generated(3000, 6))
    assert.is_false(monitor.alarm)
    assert.is_true(monitor:add(generated(400, 7, -1)).alarm)
    assert.is_true(monitor.alarm_row > 3000 and monitor.alarm_row < 3200)
    assert.is_true(monitor:add(pacile.matrix.zeros(5000, 1)).alarm)
    assert.is_true(monitor.evidence < 20)
  end)

  it("watches the goal as well as the bound", function()
    local screen = pacile.certify(generated(3000, 1, 1.2), { kernel = "linear", goal = { recall = 0.9 } })
    local fresh, kept = generated(3000, 2, 1.2), {}
    -- Without the easy cases the recall falls, while the error rate stays low.
    for row, value in ipairs(fresh.x:column(1)) do
      kept[#kept + 1] = (value < 0.7 and (value < 0.3 or fresh.y:get(row, 1) == 2)) and row or nil
    end
    local hard = fresh:select(kept)
    assert.is_true(screen:risk(hard) < screen.certificate.bound)
    assert.is_true(pacile.monitor(screen):add(hard).alarm)
    assert.is_false(pacile.monitor(screen):add(fresh).alarm)
  end)

  it("carries on from its saved state, whose size is bounded", function()
    local rows = generated(700, 8)
    local whole = pacile.monitor(model, { alpha = 0.01 }):add(rows):add(rows):encode()
    local text = pacile.monitor(model, { alpha = 0.01 }):add(rows):encode()
    local loaded = assert(pacile.decode(model:encode()))
    assert.equal(whole, assert(pacile.monitor(loaded, { state = text })):add(rows):encode())
    local long = pacile.monitor(certificate):add(pacile.matrix.zeros(20000, 1) + 1)
    assert.is_true(#long:encode() < 8000 and pacile.monitor(certificate, { state = long:encode() }).alarm)
    local other = pacile.certify(generated(100, 9), { kernel = "linear" })
    assert.truthy(select(2, pacile.monitor(other, { state = text })):find("another certificate"))
    assert.truthy(select(2, pacile.monitor(model, { state = text, alpha = 0.5 })):find("alpha"))
    assert.truthy(select(2, pacile.monitor(model, { state = text:sub(1, -9) })):find("damaged"))
  end)

  it("refuses what it can't watch, and is unchanged by that", function()
    local monitor = pacile.monitor(model)
    expect.raises("with a certificate", pacile.monitor, poor)
    expect.raises("outside the range", monitor.add, monitor, { 0, 2 })
    expect.raises("list of losses", monitor.add, monitor, "0")
    expect.raises("takes losses", monitor.add, pacile.monitor(certificate), generated(5, 1))
    assert.equal(1, monitor:add {}:add(0).rows)
  end)
end)

describe("a progressive certificate", function()
  local data = generated(200, 1)
  local staged, own = pacile.certify(data, { method = "progressive", stages = 3, kernel = "linear" })

  it("predicts each row by a model that has learnt from everything before it, and from nothing else", function()
    local seen = {}
    local spy = { fit = function(_, rows)
      seen[#seen + 1] = rows
      return ridge:fit(rows)
    end }
    local _, found = pacile.certify(data, { method = "progressive", stages = 3, learner = spy })
    seen[4] = data
    local errors = 0
    for stage = 1, 3 do
      assert.equal(50 * stage, seen[stage]:size())
      local fitted = ridge:fit(seen[stage])
      errors = errors + 50 * (stage + 1) * fitted:risk(seen[stage + 1]) - 50 * stage * fitted:risk(seen[stage])
    end
    expect.close(errors / 150, found.empirical_risk, 1e-12)
    assert.same({ 150, "betting_mixture" }, { found.m, found.inequality.name })
  end)

  it("says which predictor it covers, and `sample` runs that one", function()
    assert.same({ "progressive", "gibbs" }, { own.method, own.predictor })
    assert.truthy(tostring(own):find("`predict`: not covered", 1, true))
    local fresh, wrong = generated(300, 2), 0
    local loaded = assert(pacile.decode(staged:encode()))
    for _, outputs in ipairs(loaded:sample(fresh, { per_row = true, draws = 100, seed = 1 })) do
      wrong = wrong + (outputs - fresh.y):count_nonzero()
    end
    assert.is_true(math.abs(wrong / 30000 - staged:gibbs_risk(fresh)) < 0.003)
    assert.is_not.equal(staged:risk(fresh), staged:gibbs_risk(fresh))
    expect.raises("needs a posterior", staged.sample, staged:with {}, fresh)
    expect.raises("needs fresh rows", staged.certify, staged, data)
  end)

  it("keeps groups whole, and one cap for a quantity", function()
    local x, names, sizes = pacile.rng(1):normal(120, 1), {}, {}
    for row = 1, 120 do
      names[row] = row % 40
    end
    local amounts = pacile.data.new { x = x, y = x * 3, groups = names, quantity_names = { "amount" } }
    assert.equal(30, select(2, pacile.certify(amounts, { method = "progressive", stages = 2, kernel = "linear" })).m)
    local capped = pacile.learner.ridge { loss = pacile.loss.absolute { cap = 5 } }
    pacile.certify(amounts, { method = "progressive", stages = 3, learner = { fit = function(_, rows)
      sizes[#sizes + 1] = rows:size()
      return capped:fit(rows)
    end } })
    assert.same({ 30, 60, 90 }, sizes)
    expect.raises("must have one loss", pacile.certify, amounts, { method = "progressive", learner = ridge })
  end)
end)

describe("the pictures", function()
  local function points_of(name, ...)
    local folder = scratch.folder()
    local arguments = { ... }
    arguments[#arguments + 1] = { keep = true }
    pacile.plot[name](folder.root .. "/picture.svg", table.unpack(arguments))
    local series = {}
    for index, x, y in scratch.read(folder.root .. "/picture.svg.csv"):gmatch("\n(%d),[^,]*,([^,]*),([^,]*),") do
      series[tonumber(index)] = series[tonumber(index)] or {}
      table.insert(series[tonumber(index)], { tonumber(x), tonumber(y) })
    end
    return series[1], series[2]
  end

  it("show precision against recall, with the certified point", function()
    local screen, found = pacile.certify(generated(1000, 1), { kernel = "linear", goal = { precision = 0.8 } })
    local curve, point = points_of("precision_recall", screen, generated(300, 2))
    assert.is_true(curve[1][1] < 0.05 and curve[1][2] == 1 and curve[#curve][1] == 1 and curve[#curve][2] < 0.8)
    expect.close({ 1 - found.goal.cost, 0.8 }, point[1], 1e-12)
  end)

  it("show the error against the share answered", function()
    local fresh = generated(300, 2)
    local curve, point = points_of("abstention", model, fresh)
    expect.close({ 1, model:risk(fresh) }, curve[#curve], 1e-12)
    assert.is_true(curve[20][2] < 0.03 and point == nil)
  end)

  it("show a monitor's evidence", function()
    local monitor = pacile.monitor(model):add(generated(900, 6)):add(generated(100, 7, -2))
    local curve, alarm = points_of("evidence", monitor)
    assert.is_true(#curve <= 257 and curve[#curve][1] == 1000 and curve[#curve][2] >= monitor.evidence)
    assert.same({ { 0, 20 }, { 1000, 20 } }, alarm)
  end)
end)
