local discriminants = require "pacile.learner.many_outputs.discriminants"
local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local moments = require "pacile.learner.ridge.moments"
local pacile = require "pacile"
local steps = require "pacile.features.steps"

local rng = pacile.rng(1)

describe("a fit from sums over sparse targets", function()
  local x, classes = rng:normal(60, 3) + 2, {}
  for row = 1, 60 do
    classes[row] = row % 4 + 1
  end
  local marks = pacile.loss.multiclass { classes = 4 }:embed(classes)
  local source = { x = x, targets = marks:to_sparse() }
  local total = moments.add_features(nil, {}, source, generate.range(1, 25))
  moments.add_features(total, {}, source, generate.range(26, 60))

  it("is least squares", function()
    local exact = pacile.estimator.ridge { x = x, targets = marks, lambda = 0 }
    expect.close(exact:scores(x), (steps.apply(discriminants.ridge(total, 0, 1), x)), 1e-7)
  end)

  it("gives a label the chance that the same analysis gives one of two classes", function()
    local first = marks:select_columns { 1 }
    local two = moments.of(x, pacile.matrix.join({ first, 1 - first }):to_sparse(), x:column_means())
    local expected = steps.apply(discriminants.classes(two, 0), x)
    expect.close(expected, (steps.apply(discriminants.labels(two, 0, 1), x)), 2e-3)
  end)

  it("gives the classes' chances under Gaussians with one covariance", function()
    local means = marks:transpose() * x / 15
    local residuals = x - marks * means
    local covariance = residuals:transpose() * residuals / 60
    local found = steps.apply(discriminants.classes(total, 0), x)
    local densities = {}
    for class = 1, 4 do
      local away = (x:select_rows { 7 } - means:select_rows { class }):transpose()
      densities[class] = math.exp(-covariance:solve(away):dot(away) / 2)
    end
    local row = pacile.matrix.new { densities }
    expect.close((row / row:sum()):row(1), found:row(7), 1e-6)
  end)
end)

describe("the default on many outputs", function()
  it("tells a thousand classes apart", function()
    local y, names = {}, {}
    for row = 1, 4000 do
      y[row], names[row % 1000 + 1] = row % 1000 + 1, "c" .. row % 1000
    end
    local x = rng:normal(1000, 12):select_rows(y) + rng:normal(4000, 12) * 0.1
    local data = { x = x, y = y, class_names = names }
    local model, certificate = pacile.certify(data, { held_share = 0.1, kernel = "linear" })
    assert.is_true(certificate.bound < 0.05)
    assert.equal(names[y[5]], assert(pacile.decode(model:encode())):answer(x:row(5)))
  end)

  it("grows a forest where wrong answers spoil the means of the classes", function()
    local rows, y, names = {}, {}, {}
    for row = 1, 6000 do
      local class = row % 1000
      rows[row], names[class + 1] = { class // 100, class // 10 % 10, class % 10, rng:uniform() }, "c" .. class
      y[row] = row % 11 == 0 and rng:integer(1, 1000) or class + 1
    end
    local data = pacile.data.new { x = rows, y = y, class_names = names }
    local model, certificate = pacile.certify(data, { held_share = 0.1, copies = "independent" })
    assert.equal("forest", model.report.members[1].name)
    assert.is_true(certificate.empirical_risk < 0.25)
    assert.equal(model:answer(rows[5]), assert(pacile.decode(model:encode())):answer(rows[5]))
    assert.is_true(#pacile.certify(data, { held_share = 0.1, model_size = 0.1 }):encode() <= 1e5)
  end)

  it("learns f1 on a thousand labels", function()
    local y = pacile.matrix.zeros(2400, 1000)
    for row = 1, 2400 do
      y:set(row, rng:integer(1, 20), 1):set(row, rng:integer(1, 20) * 50, 1)
    end
    local data = { x = y * rng:normal(1000, 45), y = y }
    local loss = pacile.loss.f1 { labels = 1000 }
    local options = { loss = loss, held_share = 0.1, kernel = "linear", copies = "independent" }
    assert.is_true(select(2, pacile.certify(data, options)).bound < 0.05)
  end)
end)
