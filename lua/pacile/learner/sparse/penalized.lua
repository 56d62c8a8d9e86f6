-- Fits one surrogate on the features as they are, at a given λ or at the best on held-out rows.
local better = require("pacile.learner.ridge.solve").better
local budget = require "pacile.learner.sparse.budget"
local check = require "pacile.support.check"
local exact = require "pacile.learner.sparse.exact"
local folds = require "pacile.data.folds"
local recipes = require "pacile.learner.sparse.recipes"
local search = require "pacile.learner.sparse.search"

local SEARCH_TOLERANCE = 0.03

---@class pacile.PenalizedProblem: pacile.LinearProblem
---@field lambda? number|number[] chosen freely when nil
---@field tolerance number
---@field groups? pacile.Groups
---@field time? number[]
---@field losses pacile.RowLosses

---@class pacile.PenalizedFit: pacile.LinearFit
---@field lambda number
---@field trials? pacile.LambdaTrial[]
---@field best? pacile.LinearTrial
---@field held_rows? integer[]

---A row's squared length if its cells were as large as the median column's, so that one huge column does not count.
---@param x pacile.Matrix
---@return number
local function typical_square(x)
  local sizes = recipes.cell_sizes(x)
  table.sort(sizes)
  local square = (sizes[#sizes // 2 + 1] or 1) ^ 2 * x:count_nonzero() / x:shape()
  return square > 0 and square or 1
end

---@param problem pacile.PenalizedProblem
---@param partition pacile.Partition
---@return pacile.LinearSearch
local function search_over(problem, partition)
  local solved, held_rows = {}, folds.held_out(partition)
  for index, fold in ipairs(folds.list(partition)) do
    local part = { x = problem.x:select_rows(fold.train), targets = problem.targets:select_rows(fold.train) }
    local solve = exact(check.merge(problem, part))
    solved[index] = {
      held = problem.x:select_rows(fold.test),
      solve = function(cost)
        return solve(cost, SEARCH_TOLERANCE)
      end,
    }
  end
  return {
    surrogate = problem.surrogate,
    link = problem.surrogate,
    folds = solved,
    targets = problem.targets:select_rows(held_rows),
    mean_square = typical_square(problem.x),
    losses = function(predicted)
      return problem.losses(predicted, held_rows, problem.progress)
    end,
  }
end

---λ for a cost, and the cost for a λ.
---@param value number
---@param problem pacile.PenalizedProblem
---@return number
local function convert(value, problem)
  return 1 / (2 * value * problem.x:shape())
end

---@param problem pacile.PenalizedProblem
---@return { lambda: number, trials?: pacile.LambdaTrial[], best?: pacile.LinearTrial, held_rows?: integer[] }
local function choose(problem)
  local lambda = problem.lambda
  if type(lambda) == "number" then
    return { lambda = lambda }
  elseif lambda and #lambda == 0 then
    check.fail("lambda must list at least one value")
  end
  local partition = budget.partition(problem, problem.x:count_nonzero())
  if #partition.ends == 0 then
    return { lambda = lambda and lambda[1] or 1 }
  end
  local setup, chosen = search_over(problem, partition), { trials = {}, held_rows = folds.held_out(partition) }
  local function note(trial, given)
    local tried = given or convert(trial.cost, problem)
    table.insert(chosen.trials, { lambda = tried, risk = trial.risk, squared_error = trial.squared_error })
    chosen.best = better(trial, chosen.best)
    chosen.lambda = chosen.best == trial and tried or chosen.lambda
    return trial
  end
  for _, given in ipairs(lambda or {}) do
    note(search.try(setup, convert(given, problem)), given)
  end
  if not lambda then
    search.climb(setup, note(search.try(setup)), note)
  end
  return chosen
end

---Minimises (1/m) Σ surrogate + λ‖W‖².
---@param problem pacile.PenalizedProblem
---@return pacile.PenalizedFit
return function(problem)
  local chosen = choose(problem)
  return check.merge(chosen, exact(problem)(convert(chosen.lambda, problem), problem.tolerance))
end
