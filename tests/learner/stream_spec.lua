local expect = require "tests.support.expect"
local messages = require "tests.support.messages"
local pacile = require "pacile"
local rows = require "tests.support.stream_rows"

local function certify(data, size, options)
  options.sample_rows, options.held_share = options.sample_rows or 100, 0.2
  return (assert(pacile.certify(rows.batches(data, size), options)))
end

-- The rows of the passes, as a feature step sees them.
local function learnt_rows(data, make_learner)
  local seen, stage, learnt = {}, nil, {}
  local watcher = pacile.features.custom {
    name = "watcher",
    apply = function(x)
      for _, value in ipairs(stage == "learning from all the rows" and x:column(1) or {}) do
        seen[value] = true
      end
      return x
    end,
  }
  local model = certify(data, 170, { learner = make_learner { watcher }, progress = function(report)
    stage = report.stage
  end })
  for row, value in ipairs(data.x:column(1)) do
    learnt[#learnt + 1] = seen[value] and row or nil
  end
  assert.equal(#learnt, model.report.stream.learnt_rows)
  return model, data:select(learnt)
end

describe("a learner on a stream", function()
  local numbers = rows.data(1000)
  numbers = pacile.data.new { x = numbers.x:select_columns { 1, 2 } + 50, y = numbers.y, class_names = { "no", "yes" } }

  it("is the ridge or logistic regression of the same rows in memory", function()
    for name, tolerance in pairs { ridge = 1e-7, logistic = 1e-4 } do
      local function learner(features)
        local precision = name == "logistic" and 1e-7 or nil
        return pacile.learner[name] { lambda = 0.01, features = features, tolerance = precision }
      end
      local model, learnt = learnt_rows(numbers, learner)
      assert.is_true(learnt:size() > 650)
      expect.close(learner():fit(learnt):scores(numbers), model:scores(numbers), tolerance)
    end
  end)

  it("grows the same trees from any batches, and better ones than the sample's", function()
    local data, fresh, learner = rows.data(4000), rows.data(2000, 5), pacile.learner.trees { leaves = 8, rounds = 60 }
    local model = certify(data, 999, { learner = learner })
    assert.equal(model:encode(), certify(data, 450, { learner = learner }):encode())
    assert.equal(60, model.report.rounds)
    assert.is_true(model:risk(fresh) < learner:fit(rows.data(100)):risk(fresh) - 0.03)
    assert.is_true(model:risk(fresh) < learner:fit(rows.data(2900)):risk(fresh) + 0.02)
  end)

  it("blends the default's members, and survives saving", function()
    local model, fresh = certify(rows.data(4000), 999, {}), rows.data(2000, 5)
    assert.is_true(model.report.stream.learnt_rows > 2700)
    assert.is_true(model:risk(fresh) < pacile.learner.auto {}:fit(rows.data(100)):risk(fresh))
    assert.is_true(#model.report.members > 1)
    local loaded = assert(pacile.decode(model:encode()))
    assert.same(model:probabilities(fresh):to_table(), loaded:probabilities(fresh):to_table())
    assert.equal(model.certificate.bound, loaded.certificate.bound)
  end)

  it("blends the default's members after the user's feature steps", function()
    local squares = pacile.features.custom { name = "squares", apply = function(x)
      return pacile.matrix.join { x, x:row_norms() }
    end }
    local model = certify(rows.data(4000), 999, { learner = pacile.learner.auto { features = { squares } } })
    assert.is_true(model.report.stream.learnt_rows > 2700 and #model.report.members > 1)
    assert.is_true(model.certificate.bound < model.certificate.baseline)
  end)

  it("learns skewed quantities, of which a few are outliers", function()
    local x, y = pacile.rng(1):normal(3000, 2), {}
    for row = 1, 3000 do
      y[row] = { row % 500 == 0 and 1e9 or math.exp(x:get(row, 1) + (x:get(row, 2) > 0 and 1 or 0)) }
    end
    local data = pacile.data.new { x = x, y = y, quantity_names = { "price" } }
    local model = certify(data, 999, {})
    assert.is_true(model.report.stream.learnt_rows > 2000)
    assert.is_true(model.certificate.bound < model.certificate.baseline / 4)
  end)

  it("learns from the latest training rows too, which it was tuned on", function()
    local rng, lines = pacile.rng(1), { "a,is_late,level" }
    for row = 1, 3000 do
      local cell, is_late = rng:normal(), row > 2200 and row % 2 == 0
      lines[row + 1] = ("%.4f,%d,%.4f"):format(cell, is_late and 1 or 0, cell + (is_late and 4 or 0))
    end
    local data = assert(pacile.data.parse(table.concat(lines, "\n"), { quantity = "level", time = true }))
    local model = certify(data, 700, { learner = pacile.learner.ridge { lambda = 1e-6 } })
    assert.equal(2400, model.report.stream.learnt_rows)
    assert.near(4, model:scores({ { 0, 1 } }):get(1, 1), 0.01)
  end)

  it("learns texts by passes", function()
    local model = certify(messages.data(2000, 1, 0.3), 700, { sample_rows = 60 })
    assert.is_true(model.report.stream.learnt_rows > 1300)
    assert.is_true(model:risk(messages.data(500, 2)) < 0.01)
  end)

  it("learns sequences by passes, with tags that the sample lacks", function()
    local text = rows.sentences(600) .. ("\nrare B-thing\n"):rep(4)
    local data = assert(pacile.data.parse(text, { format = "conll" }))
    local model = certify(data, 250, { sample_rows = 20 })
    assert.is_true(model.certificate.empirical_risk < 0.05)
    assert.same({ "B-thing" }, model:answer { "rare" })
    assert.equal(model:encode(), certify(data, 99, { sample_rows = 20 }):encode())
  end)

  it("learns hundreds of classes by their sums", function()
    local rng, y, names = pacile.rng(1), {}, {}
    local centers = rng:normal(700, 8) * 4
    for row = 1, 7000 do
      y[row], names[row % 700 + 1] = row % 700 + 1, "c" .. row % 700
    end
    local data = pacile.data.new { x = centers:select_rows(y) + rng:normal(7000, 8) * 0.5, y = y, class_names = names }
    local model = certify(data, 2000, { sample_rows = 3300, kernel = "linear" })
    assert.is_true(model.report.stream.learnt_rows > 4500)
    assert.is_true(model.certificate.bound < 0.03)
  end)

  it("takes a loss whose coordinates vary from batch to batch", function()
    local rng, y = pacile.rng(1), {}
    local x = rng:normal(1500, 3)
    for row = 1, 1500 do
      y[row] = { x:get(row, 1) > 0 and 1 or 0, x:get(row, 2) > 0.5 and 1 or 0, x:get(row, 3) > 1 and 1 or 0 }
    end
    local data, loss = pacile.data.new { x = x, y = y }, pacile.loss.f1 { labels = 3 }
    local ridge = pacile.learner.ridge { loss = loss }
    for _, options in ipairs { { loss = loss, kernel = "linear" }, { learner = ridge } } do
      local model = certify(data, 7, options)
      assert.is_true(model.report.stream.learnt_rows > 1000)
      assert.is_true(model.certificate.bound < model.certificate.baseline / 2)
    end
  end)

  it("says so if it could only learn from the sample", function()
    local model = certify(numbers, 500, { learner = pacile.learner.forest { trees = 8 } })
    assert.is_true(model.report.stream.learnt_rows <= 100)
    expect.contains(model.report.warnings[1], "learnt from a sample")
  end)
end)
