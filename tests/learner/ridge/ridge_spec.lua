local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"
local reference = require "tests.support.reference"

local estimator, learner, matrix = pacile.estimator, pacile.learner, pacile.matrix
local it_with_data = public_sets.spec(it, pending)

-- The normal equations with a column of ones that is not penalised, by LU.
local function scores_by_normal_equations(x, targets, lambda, intercept)
  local rows, width = x:shape()
  local design = intercept and matrix.join { x:to_dense(), matrix.zeros(rows, 1) + 1 } or x:to_dense()
  local normal = design:transpose() * design
  for column = 1, width do
    normal:set(column, column, normal:get(column, column) + rows * lambda)
  end
  return design * normal:solve(design:transpose() * targets)
end

describe("ridge regression", function()
  local data = pacile.data.new { x = reference.x, y = reference.y }

  it("matches the reference scores, plain and with an RBF kernel", function()
    local settings = { loss = pacile.loss.hamming { labels = 2 }, lambda = reference.lambda, intercept = false }
    expect.close(reference.ridge_scores, learner.ridge(settings):fit(data):scores(data.x))
    settings.kernel = pacile.kernel.rbf { gamma = reference.gamma }
    expect.close(reference.rbf_ridge_scores, learner.kernel_ridge(settings):fit(data):scores(data.x))
    local direct =
      estimator.ridge { x = data.x, targets = reference.embedding, lambda = reference.lambda, intercept = false }
    expect.close(reference.ridge_scores, direct:scores(data.x))
  end)

  local shapes = { primal = { 40, 7 }, dual = { 9, 25 }, ["tall primal"] = { 9000, 3 }, ["wide primal"] = { 260, 201 } }
  for name, shape in pairs(shapes) do
    it("solves the normal equations in the " .. name .. ", dense or sparse, by either factorisation", function()
      local x, targets = generate.thinned(shape[1], shape[2], 0.6), pacile.rng(2):normal(shape[1], 3) + 2
      for _, intercept in ipairs { true, false } do
        local expected = scores_by_normal_equations(x, targets, 0.03, intercept)
        for _, rows in ipairs { x, x:to_sparse() } do
          for _, lambda in ipairs { 0.03, { 0.03 } } do
            expect.close(expected,
              estimator.ridge { x = rows, targets = targets, lambda = lambda, intercept = intercept }:scores(rows))
          end
        end
        local by_kernel =
          { x = x, targets = targets, lambda = 0.03, intercept = intercept, kernel = pacile.kernel.linear {} }
        if shape[1] < 100 then
          expect.close(expected, estimator.kernel_ridge(by_kernel):scores(x))
        end
      end
    end)

    it("keeps its digits in the " .. name .. " when a column's mean is 1e8 times its spread", function()
      local far = generate.thinned(shape[1], shape[2], 0.6)
      local near, targets = far:copy(), pacile.rng(2):normal(shape[1], 2)
      for row = 1, shape[1] do
        near:set(row, 2, far:set(row, 2, far:get(row, 2) + 1e8):get(row, 2) - 1e8)
      end
      local expected = estimator.ridge { x = near, targets = targets, lambda = 0.01 }.weights
      for _, rows in ipairs { far, far:to_sparse() } do
        expect.close(expected, estimator.ridge { x = rows, targets = targets, lambda = 0.01 }.weights)
        expect.close(expected, estimator.ridge { x = rows, targets = targets, lambda = { 0.01 } }.weights)
      end
    end)
  end

  local cases = {
    primal = { width = 4 },
    dual = { width = 30 },
    ["primal without intercept"] = { width = 4, intercept = false },
    ["dual without intercept"] = { width = 30, intercept = false },
    kernel = { width = 4, kernel = pacile.kernel.rbf { gamma = 0.3 } },
  }
  for name, case in pairs(cases) do
    it("scores leave-one-out as real refits do, on decoded predictions: " .. name, function()
      local rows, make = 21, case.kernel and learner.kernel_ridge or learner.ridge
      local all = generate.labelled(rows, case.width, 3)
      local report =
        make { lambda = { 0.001, 0.1, 10 }, intercept = case.intercept, kernel = case.kernel }:fit(all).report
      local least = math.huge
      for _, trial in ipairs(report.leave_one_out) do
        local refit, risk =
          make { lambda = trial.lambda * rows / (rows - 1), intercept = case.intercept, kernel = case.kernel }, 0
        for left_out = 1, rows do
          local others = generate.range(1, rows)
          table.remove(others, left_out)
          risk = risk + refit:fit(all:select(others)):risk(all:select { left_out }) / rows
        end
        expect.close(risk, trial.risk)
        least = trial.lambda == report.lambda and trial.risk or least
      end
      for _, trial in ipairs(report.leave_one_out) do
        assert.is_true(least <= trial.risk)
      end
    end)
  end

  it("agrees with the loss trick, which needs no embedding", function()
    local all, candidates = generate.labelled(30, 3, 3), {}
    for bits = 0, 7 do
      candidates[bits + 1] = { bits >> 2, bits >> 1 & 1, bits & 1 }
    end
    local new_rows = pacile.rng(9):normal(25, 3)
    for _, kernel in ipairs { pacile.kernel.linear {}, pacile.kernel.rbf {}, pacile.kernel.polynomial {} } do
      for _, loss in ipairs { pacile.loss.hamming { labels = 3 }, pacile.loss.f1 { labels = 3 } } do
        local alphas = estimator.kernel_ridge { x = all.x, kernel = kernel, lambda = 0.05 }:scores(new_rows)
        local model = learner.kernel_ridge { loss = loss, kernel = kernel, lambda = 0.05 }:fit(all)
        expect.close(alphas * loss:embed(all.y), model:scores(new_rows))
        local function value(z, y)
          return loss:value(z, y)
        end
        local by_trick =
          estimator.loss_trick { alphas = alphas, loss = value, answers = all.y:to_table(), candidates = candidates }
        assert.same(by_trick, model:predict(new_rows):to_table())
      end
    end
  end)

  it("fits a constant label, and changes neither the learner nor the data", function()
    local all = generate.labelled(30, 3, 2)
    all = pacile.data.new { x = all.x, y = matrix.join { all.y, matrix.zeros(30, 1) + 1, matrix.zeros(30, 1) } }
    local x, y, ridge = all.x:copy(), all.y:copy(), learner.ridge { features = { pacile.features.standardize {} } }
    local model = ridge:fit(all)
    assert.same({ 30, 0 }, { table.unpack(model:predict(x):column_sums():row(1), 3) })
    assert.same({ true, true }, { all.x == x, all.y == y })
    assert.equal(model:encode(), ridge:fit(all):encode())
    all.x:set(1, 1, 5)
  end)

  it_with_data("gets 521 of the labels of emotions wrong at λ = 0.01, as NumPy does", function()
    local emotions = public_sets.read("emotions")
    local steps = { pacile.features.standardize {}, pacile.features.bias {} }
    local model = learner.ridge { lambda = 0.01, intercept = false, features = steps }:fit(emotions)
    expect.close(521 / 3558, model:risk(emotions))
    expect.close(1.8998819268, model.weights:norm() ^ 2)
  end)
end)
