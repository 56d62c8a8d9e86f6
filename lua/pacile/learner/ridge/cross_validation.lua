-- Ridge regression for many values of λ, with estimates of held-out rows. Single rows and small groups are left out in
-- closed form. Large groups and periods need a fit for each fold.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local folds = require "pacile.data.folds"
local groups = require "pacile.data.groups"
local kernel = require "pacile.math.kernel"
local new_path = require "pacile.learner.ridge.path"
local validation = require "pacile.learner.validation"

local matrix = core.matrix

local FOLDS = { count = 4, share = 1 / 4 }
-- The closed form costs the square of each group's size. Beyond this much for each row, folds are faster.
local MOST_PAIRS_PER_ROW = 12

---@class pacile.ValidatedPath
---@field lambdas number[]
---@field fit fun(lambda: number): pacile.RidgeFit on all the rows
---@field rows integer[] those that are held out
---@field held_out fun(lambda: number): pacile.Matrix, number their estimates, and the mean squared error

---The groups of several rows, or nil if they are too large for the closed form.
---@param names pacile.Groups
---@return { rows: integer[], sizes: integer[] }?
local function small_groups(names)
  local rows, sizes, pairs_in_groups, all = {}, {}, 0, groups.members(names)
  for _, members in ipairs(all) do
    if #members > 1 and #all > 1 then
      table.move(members, 1, #members, #rows + 1, rows)
      sizes[#sizes + 1], pairs_in_groups = #members, pairs_in_groups + #members * #members
    end
  end
  return pairs_in_groups <= MOST_PAIRS_PER_ROW * #names and { rows = rows, sizes = sizes } or nil
end

---@param problem pacile.RidgeProblem
---@param fold pacile.Fold
---@return fun(lambda: number): pacile.Matrix the estimates for its test rows
local function predictor_for(problem, fold)
  local train, test = problem.x:select_rows(fold.train), problem.x:select_rows(fold.test)
  local targets = problem.targets:select_rows(fold.train)
  if #fold.train == 1 then
    return function()
      return matrix.add_row(matrix.zeros(#fold.test, (select(2, targets:shape()))), targets)
    end
  end
  local path = new_path(check.merge(problem, { x = train, targets = targets }))
  local features = problem.kernel and kernel.between(problem.kernel, test, train) or test
  return function(lambda)
    -- As with leave-one-out, the penalty mλ is that of all the rows.
    local fit = path.fit(lambda * problem.x:shape() / #fold.train)
    local predicted = matrix.product(features, fit.weights, "b")
    return fit.intercept and matrix.add_row(predicted, fit.intercept) or predicted
  end
end

---@param problem pacile.RidgeProblem of at least two rows
---@param partition? pacile.Partition the folds to use, if any are needed
---@return pacile.ValidatedPath
return function(problem, partition)
  local path, rows = new_path(problem), problem.x:shape()
  local small = problem.groups and small_groups(problem.groups)
  local validated = { lambdas = path.lambdas, fit = path.fit }
  if small or not (problem.groups or problem.time) then
    validated.rows = batch.range(1, rows)
    function validated.held_out(lambda)
      return path.leave_one_out(lambda, small)
    end
    return validated
  end
  partition = partition
    or validation({ rows = rows, groups = problem.groups, time = problem.time }, FOLDS, core.rng.new(1))
  validated.rows = folds.held_out(partition)
  local predictors, truth = {}, problem.targets:select_rows(validated.rows)
  for index, fold in ipairs(folds.list(partition)) do
    predictors[index] = predictor_for(problem, fold)
  end
  function validated.held_out(lambda)
    local parts = {}
    for index, predict in ipairs(predictors) do
      parts[index] = predict(lambda)
    end
    local predicted = matrix.stack(parts)
    return predicted, (predicted - truth):norm() ^ 2 / #validated.rows
  end
  return validated
end
