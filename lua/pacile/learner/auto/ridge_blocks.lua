-- Ridge regression on more rows than one system should hold: only the moments of the features are kept. With
-- a kernel's values at landmarks as the features, it is the Nyström approximation of kernel ridge regression.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local folds = require "pacile.data.folds"
local moments = require "pacile.learner.ridge.moments"
local report_progress = require "pacile.support.progress"
local steps = require "pacile.features.steps"
local system = require "pacile.learner.ridge.system"

local linear, matrix = core.linear, core.matrix

-- Rows are held out together in runs of whole groups, of about the first size. A group beyond the second is cut.
local RUN_ROWS, MOST_RUN_ROWS = 100, 1000
-- Each solve reads the whole factor, so runs share one until they have this many rows.
local SOLVED_ROWS = 400
-- A row that alone decides a weight has a leverage of 1, which rounding could exceed.
local SLACK = 1e-9

---@param sample pacile.Sample
---@param first integer
---@param last integer the furthest that it may go
---@return integer
local function end_of_run(sample, first, last)
  local names, scored = sample.groups, sample.scored
  local stop = math.min(last, first + RUN_ROWS - 1)
  while names and stop < last and stop - first < MOST_RUN_ROWS and names[scored[stop]] == names[scored[stop + 1]] do
    stop = stop + 1
  end
  return stop
end

---Without some rows, their residuals r grow to (I − H)⁻¹ r, where H is their block of the hat matrix.
---@param residuals pacile.Matrix
---@param solved pacile.Matrix their features, less the mean, times the inverse of the system's factor
---@param rows integer in the fit
---@return pacile.Matrix
local function left_out(residuals, solved, rows)
  local hat = linear.gram(solved) + 1 / rows
  return system.cholesky_solve(hat:scale(-1), 1 + SLACK, residuals:transpose()):transpose()
end

---`held` gives the estimates for some of the scored rows. With time they come from a fit on the earlier rows.
---@param sample pacile.Sample
---@param features pacile.Step[]
---@return { fit: (fun(penalty: number): pacile.RidgeFit), held: fun(penalty: number, ...: integer): pacile.M }
return function(sample, features)
  local fold, last_step = sample.time and folds.list(sample.folds)[1], features[#features]
  local sums = moments.add_features(nil, features, sample, fold and fold.train)
  local solve = system.solver(system.from_moments(fold and moments.copy(sums) or sums, true), last_step)

  local function estimate(penalty, first, ends)
    local rows, fit, factor = batch.slice(sample.scored, first, ends[#ends]), solve(penalty)
    local x = steps.apply(features, sample.x:select_rows(rows))
    local predicted = matrix.add_row(matrix.product(x, fit.weights, "b"), fit.intercept)
    if fold then
      return predicted
    end
    local targets, parts = sample.targets:select_rows(rows), {}
    local residuals = targets - predicted
    local solved = linear.triangular_solve(factor, matrix.add_row(x:to_dense(), -fit.means), false)
    for run, last in ipairs(ends) do
      local from, to = (ends[run - 1] or first - 1) - first + 2, last - first + 1
      parts[run] = left_out(matrix.slice(residuals, from, to), matrix.slice(solved, from, to), sample.rows)
    end
    return targets - matrix.stack(parts)
  end

  return {
    held = function(penalty, first, final)
      local parts = {}
      while first <= final do
        report_progress(sample.progress, "scoring held-out rows", first - 1, final)
        local ends = {}
        repeat
          ends[#ends + 1] = end_of_run(sample, (ends[#ends] or first - 1) + 1, final)
        until ends[#ends] >= math.min(final, first + SOLVED_ROWS - 1)
        parts[#parts + 1], first = estimate(penalty, first, ends), ends[#ends] + 1
      end
      return matrix.stack(parts)
    end,
    -- It comes last, since with time it adds the latest rows to the moments.
    fit = function(penalty)
      if fold then
        moments.add_features(sums, features, sample, fold.test)
        solve = system.solver(system.from_moments(sums, true), last_step)
      end
      return (solve(penalty))
    end,
  }
end
