-- Every loss with every learner, on a distribution whose risks can be computed exactly.
local cases = require "tests.support.loss_cases"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local tables = require "tests.support.tables"

local CONTEXTS = pacile.matrix.identity(6):to_table()

-- x marks one of a few equally likely contexts, and each context has its own chances for the answers.
local function problem_for(case)
  local rng, chances, risks = pacile.rng(11), {}, {}
  for context = 1, #CONTEXTS do
    local weights = {}
    for index = 1, #case.answers do
      weights[index] = math.exp(2 * rng:normal())
    end
    local row = pacile.matrix.new { weights }
    chances[context] = (row / row:sum()):row(1)
  end
  local function risk_in(context, output)
    local total = 0
    for index, answer in ipairs(case.answers) do
      total = total + chances[context][index] * case.loss:value(output, answer)
    end
    return total / #CONTEXTS
  end
  local problem = { bayes = 0 }
  for context = 1, #CONTEXTS do
    risks[context] = {}
    for index, output in ipairs(case.outputs) do
      risks[context][index] = risk_in(context, output)
    end
    problem.bayes = problem.bayes + math.min(table.unpack(risks[context]))
  end
  problem.best_constant = pacile.matrix.new(risks):column_sums():min()

  function problem.sample(rows)
    local x, y = {}, {}
    for row = 1, rows do
      local context, left, index = rng:integer(1, #CONTEXTS), rng:uniform(), 1
      while index < #case.answers and left >= chances[context][index] do
        left, index = left - chances[context][index], index + 1
      end
      x[row], y[row] = CONTEXTS[context], case.answers[index]
    end
    return pacile.data.new { x = x, y = y }, y
  end

  -- The excess over the Bayes risk, where that of the best constant prediction is 1.
  function problem.excess(model)
    local risk = 0
    for context, row in ipairs(CONTEXTS) do
      risk = risk + risk_in(context, model:predict_one(row))
    end
    return (risk - problem.bayes) / (problem.best_constant - problem.bayes)
  end
  return problem
end

local ON_TABLES = {}
for _, name in ipairs(tables.sorted_keys(pacile.learner)) do
  ON_TABLES[#ON_TABLES + 1] = name ~= "chain" and name ~= "lambdamart" and name ~= "parser" and name or nil
end

-- The paper's learners need a bound on ‖x‖, and their own penalty suits far more rows than they get here.
local PAPER = { kappa = 1, posterior = 0.5, lambda = 0.01 }
local SETTINGS = { relaxed = PAPER, score_function = PAPER, stochastic_search = PAPER }

local function is_best_for(case, output, answer)
  for _, other in ipairs(case.outputs) do
    if case.loss:value(other, answer) < case.loss:value(output, answer) then
      return false
    end
  end
  return true
end

for _, case in ipairs(cases) do
  describe("learning with the " .. case.name .. " loss", function()
    local problem = problem_for(case)

    it("approaches the Bayes risk", function()
      local learner = pacile.learner.ridge { loss = case.loss, lambda = 1e-6 }
      local function mean_excess(rows, repeats)
        local total = 0
        for _ = 1, repeats do
          total = total + problem.excess(learner:fit((problem.sample(rows))))
        end
        return total / repeats
      end
      local few, many = mean_excess(12, 10), mean_excess(40000, 1)
      assert.is_true(many > -1e-12 and many < 0.01 and many < few / 10, many .. " against " .. few)
    end)

    it("agrees with the loss trick", function()
      local rng, rows, lambda, gamma = pacile.rng(2), 30, 0.01, 0.7
      local _, y = problem.sample(rows)
      local x, gram = rng:normal(rows + 10, 2), pacile.matrix.zeros(rows + 10, rows)
      for i = 1, rows + 10 do
        for j = 1, rows do
          gram:set(i, j, math.exp(-gamma * (x:select_rows { i } - x:select_rows { j }):norm() ^ 2))
        end
      end
      local first = rng:permutation(rows)
      table.sort(first)
      local alphas = (gram:select_rows(first) + pacile.matrix.identity(rows) * (rows * lambda)):solve(gram:transpose())
      local kernel = pacile.kernel.rbf { gamma = gamma }
      local settings = { loss = case.loss, lambda = lambda, intercept = false, kernel = kernel }
      local model = pacile.learner.kernel_ridge(settings):fit { x = x:select_rows(first), y = y }
      for i = rows + 1, rows + 10 do
        local function cost(output)
          local total = 0
          for j = 1, rows do
            total = total + alphas:get(j, i) * case.loss:value(output, y[j])
          end
          return total
        end
        local chosen = cost(model:predict_one(x:row(i)))
        for _, output in ipairs(case.outputs) do
          assert.is_true(chosen <= cost(output) + 1e-9)
        end
      end
    end)

    for _, name in ipairs(ON_TABLES) do
      it("tells two answers apart with " .. name .. ", before and after saving", function()
        local x, y = {}, {}
        for row = 1, 20 do
          x[row], y[row] = CONTEXTS[row % 2 + 1], case.answers[row % 2 == 0 and 2 or #case.answers]
        end
        local settings = tables.merge(SETTINGS[name] or {}, { loss = case.loss })
        local model = pacile.learner[name](settings):fit { x = x, y = y }
        local in_lua = case.name == "custom" or case.name == "user-defined"
        local loaded = assert(pacile.decode(model:encode(), { loss = in_lua and case.loss or nil }))
        assert.equal(model:scores(CONTEXTS):pack(), loaded:scores(CONTEXTS):pack())
        for row = 1, 2 do
          assert.is_true(is_best_for(case, model:predict_one(x[row]), y[row]))
          assert.same(model:predict_one(x[row]), loaded:predict_one(x[row]))
        end
        local data = problem.sample(50)
        assert.equal(model:risk(data), loaded:risk(data))
      end)
    end

    it("scores leave-one-out as real refits do", function()
      local _, y = problem.sample(14)
      local small = pacile.data.new { x = pacile.rng(3):normal(14, 3), y = y }
      local report = pacile.learner.ridge({ loss = case.loss, lambda = { 0.03, 1 } }):fit(small).report
      for _, trial in ipairs(report.leave_one_out) do
        -- The penalty is mλ, and leave-one-out keeps it as m falls by one.
        local refit = pacile.learner.ridge { loss = case.loss, lambda = trial.lambda * 14 / 13 }
        expect.close(pacile.cross_validate(refit, small, { folds = 14 }).mean, trial.risk)
      end
      assert.equal(2, #report.leave_one_out)
    end)

    it("fits a constant answer, and sparse features as dense ones", function()
      local learner = pacile.learner.ridge { loss = case.loss }
      local answer = case.answers[#case.answers]
      local constant = learner:fit { x = { { 1 }, { 2 }, { 4 } }, y = { answer, answer, answer } }
      assert.is_true(is_best_for(case, constant:predict_one { 9 }, answer))
      local data = problem.sample(50)
      learner = pacile.learner.ridge { loss = case.loss, lambda = 0.1 }
      local sparse = learner:fit { x = data.x:to_sparse(), y = data.y }
      expect.close(learner:fit(data):scores(CONTEXTS), sparse:scores(CONTEXTS))
    end)
  end)
end
