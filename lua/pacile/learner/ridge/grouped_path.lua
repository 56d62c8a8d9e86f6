-- The path of ridge regressions for rows in groups. Leaving one row out would leave the rest of its group in, and
-- reward remembering the group, so each row is predicted from the other folds of groups.
local core = require "pacile.core"
local groups = require "pacile.data.groups"
local kernel = require "pacile.math.kernel"
local new_path = require "pacile.learner.ridge.path"

local matrix = core.matrix

local FOLDS = 4

---@param problem pacile.RidgeProblem
---@param fold pacile.Fold
---@return fun(lambda: number): pacile.Matrix the targets predicted for its test rows
local function predictor_for(problem, fold)
  local train, test = problem.x:select_rows(fold.train), problem.x:select_rows(fold.test)
  local targets = problem.targets:select_rows(fold.train)
  if #fold.train == 1 then
    return function()
      return matrix.add_row(matrix.zeros(#fold.test, (select(2, targets:shape()))), targets)
    end
  end
  local path = new_path {
    x = train,
    targets = targets,
    intercept = problem.intercept,
    kernel = problem.kernel,
    progress = problem.progress,
  }
  local features = problem.kernel and kernel.between(problem.kernel, test, train) or test
  return function(lambda)
    local fit = path.fit(lambda)
    local predicted = matrix.product(features, fit.weights, "b")
    return fit.intercept and matrix.add_row(predicted, fit.intercept) or predicted
  end
end

---Without groups, or with only one, it is the path that leaves single rows out.
---@param problem pacile.RidgeProblem
---@return pacile.RidgePath
return function(problem)
  local path, folds = new_path(problem), problem.groups and groups.folds(problem.groups, FOLDS) or {}
  if #folds < 2 then
    return path
  end
  local predictors, place_of, placed = {}, {}, 0
  for index, fold in ipairs(folds) do
    predictors[index] = predictor_for(problem, fold)
    for _, row in ipairs(fold.test) do
      placed = placed + 1
      place_of[row] = placed
    end
  end
  function path.leave_one_out(lambda)
    local parts = {}
    for index, predict in ipairs(predictors) do
      parts[index] = predict(lambda)
    end
    local predicted = matrix.stack(parts):select_rows(place_of)
    return predicted, (predicted - problem.targets):norm() ^ 2 / placed
  end
  return path
end
