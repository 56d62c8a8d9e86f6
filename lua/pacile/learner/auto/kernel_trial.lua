-- Scores one scaling and kernel by leave-one-out, at its best λ and sharpness.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local groups = require "pacile.data.groups"
local head = require "pacile.model.head"
local landmarks = require "pacile.features.landmarks"
local new_path = require "pacile.learner.ridge.grouped_path"
local ridge = require "pacile.learner.ridge.solve"
local steps = require "pacile.features.steps"

-- Rows × coordinates decoded for one score. It binds only for large problems.
local SCORED_CELLS = 1 << 21
-- Rows × landmarks in the Nyström features. With millions of rows it lowers the landmarks, to a floor.
local FEATURE_CELLS, FEWEST_LANDMARKS = 1 << 27, 200
-- Ridge shrinks predictions toward the mean, which suits its squared error but not a decision. These factors
-- undo some of that. For labels it amounts to moving each threshold toward the label's frequency.
local SHARPNESS = { 1, 1.2, 1.5, 2 }

---@class pacile.Tuning
---@field task pacile.Task
---@field x pacile.Matrix the task's supported columns
---@field coordinates pacile.Coordinates
---@field landmarks integer no system is larger than this
---@field seed integer
---@field progress? pacile.ProgressFunction

---@class pacile.Candidate
---@field scaling string
---@field steps pacile.Step[] the scaling's
---@field gamma? number nil for the linear kernel

---@class pacile.Trial: pacile.LambdaTrial
---@field candidate pacile.Candidate
---@field sharpness number
---@field losses pacile.Matrix of each row or group, by leave-one-out
---@field fit pacile.RidgeFit
---@field step? pacile.Step between the scaled rows and the weights

---@param tuning pacile.Tuning
---@param candidate pacile.Candidate
---@param rows integer
---@return pacile.RidgeProblem, pacile.Step?
local function problem_for(tuning, candidate, rows)
  local x = steps.apply(candidate.steps, batch.slice(tuning.x, 1, rows))
  local targets = batch.slice(tuning.coordinates.targets, 1, rows)
  local problem = { x = x, targets = targets, intercept = true, progress = tuning.progress }
  problem.groups = tuning.task.data.groups and batch.slice(tuning.task.data.groups, 1, rows)
  local kernel = { name = candidate.gamma and "rbf" or "linear", gamma = candidate.gamma }
  if not candidate.gamma and math.min(x:shape()) <= tuning.landmarks then
    return problem
  elseif rows <= tuning.landmarks then
    problem.kernel = kernel
    return problem, { kind = "sections", kernel = kernel, centers = x }
  end
  local count = math.min(tuning.landmarks, math.max(FEWEST_LANDMARKS, FEATURE_CELLS // rows))
  local step = landmarks.drawn(x, { kernel = kernel, landmarks = count, seed = tuning.seed })
  problem.x = steps.apply({ step }, x)
  return problem, step
end

---The squared error is smooth in λ and needs no decoding, so it says which five values are worth decoding.
---@param path pacile.RidgePath
---@return number[]
local function promising_lambdas(path)
  local errors, best, last = {}, 1, #path.lambdas
  local function consider(index)
    errors[index] = errors[index] or select(2, path.leave_one_out(path.lambdas[index]))
    best = errors[index] < errors[best] and index or best
  end
  for index = 1, last, 3 do
    consider(index)
  end
  for index = math.max(1, best - 2), math.min(last, best + 2) do
    consider(index)
  end
  return table.move(path.lambdas, math.max(1, best - 2), math.min(last, best + 2), 1, {})
end

---@param rows pacile.Matrix
---@param mean pacile.Matrix
---@param sharpness number
---@return pacile.Matrix
local function sharpen(rows, mean, sharpness)
  return core.matrix.add_row(rows * sharpness, mean * (1 - sharpness))
end

---@param tuning pacile.Tuning
---@param candidate pacile.Candidate
---@param rows integer how many of the first rows to use
---@return pacile.Trial
return function(tuning, candidate, rows)
  local task, problem, step = tuning.task, problem_for(tuning, candidate, rows)
  local path, mean, best = new_path(problem), problem.targets:column_means(), nil
  local scored = math.min(rows, math.max(200, SCORED_CELLS // task.loss.dimension))
  for _, lambda in ipairs(promising_lambdas(path)) do
    local predicted, squared_error = path.leave_one_out(lambda)
    for _, sharpness in ipairs(SHARPNESS) do
      local sharpened = sharpen(batch.slice(predicted, 1, scored), mean, sharpness)
      local losses = head.losses(task.loss, tuning.coordinates, sharpened, task.y)
      losses = groups.means(losses, problem.groups)
      local trial = { lambda = lambda, sharpness = sharpness, losses = losses, squared_error = squared_error }
      trial.risk = losses:mean()
      best = ridge.better(trial, best)
    end
  end
  ---@cast best pacile.Trial
  local fit = path.fit(best.lambda)
  best.fit = { weights = fit.weights * best.sharpness, intercept = sharpen(fit.intercept, mean, best.sharpness) }
  best.candidate, best.step = candidate, step
  return best
end
