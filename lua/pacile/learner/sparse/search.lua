-- Chooses the cost of a linear problem on held-out rows, by the task's own loss.
local better = require("pacile.learner.ridge.solve").better
local calibration = require "pacile.math.calibration"
local core = require "pacile.core"
local report_progress = require "pacile.support.progress"

local matrix, solvers = core.matrix, core.solvers

local search = {}

-- Where the search starts, for rows of length 1. It multiplies or divides the cost by COST_FACTOR.
local FIRST_COST = { squared = 0.5, huber = 1, margin = 1, logistic = 8, softmax = 16 }
local COST_FACTOR, MOST_STEPS = 3, 10

---@class pacile.LinearFold
---@field solve fun(cost: number): pacile.LinearFit on the other rows
---@field held pacile.Matrix the held-out rows' features

---@class pacile.LinearSearch
---@field surrogate pacile.Surrogate
---@field link pacile.Link turns scores into targets
---@field calibrates? boolean
---@field folds pacile.LinearFold[]
---@field targets pacile.Matrix of the held-out rows, fold after fold
---@field losses fun(predicted: pacile.Matrix): pacile.Matrix of the same rows
---@field mean_square number a row's typical squared length
---@field progress? pacile.ProgressFunction

---@class pacile.LinearTrial
---@field surrogate pacile.Surrogate
---@field link pacile.Link
---@field cost number
---@field calibration? pacile.Calibration of the scores, before the link
---@field misfit number the surrogate on the held-out rows
---@field predicted pacile.Matrix their targets
---@field losses pacile.Matrix
---@field risk number
---@field squared_error number

---@param setup pacile.LinearSearch
---@param cost? number by default, where the search starts
---@return pacile.LinearTrial
function search.try(setup, cost)
  cost = cost or FIRST_COST[setup.surrogate] / setup.mean_square
  local parts = {}
  for index, fold in ipairs(setup.folds) do
    parts[index] = solvers.scores(fold.held, fold.solve(cost).weights)
  end
  report_progress(setup.progress, "choosing the model", 0)
  local scores = matrix.stack(parts)
  -- A penalised fit leans toward the common answers on rows unlike its own, and a margin's scores are no log odds.
  local fitted = setup.calibrates
    and calibration.fit { link = setup.link, terms = { scores }, targets = setup.targets, gains = { 1 } }
  local predicted = core.link.apply(setup.link, fitted and calibration.logits(fitted, { scores }) or scores:copy())
  local losses = setup.losses(predicted:copy())
  report_progress(setup.progress, "choosing the model", 0)
  return {
    surrogate = setup.surrogate,
    link = setup.link,
    cost = cost,
    calibration = fitted or nil,
    misfit = solvers.differentiate(setup.surrogate, scores, setup.targets),
    predicted = predicted,
    losses = losses,
    risk = losses:mean(),
    squared_error = predicted:copy():add_scaled(setup.targets, -1):norm() ^ 2 / predicted:shape(),
  }
end

---Raises the cost while the risk or the surrogate falls, or else lowers it. The risk alone can be flat for long.
---@param setup pacile.LinearSearch
---@param first pacile.LinearTrial
---@param note? fun(trial: pacile.LinearTrial) is shown each further trial
---@return pacile.LinearTrial
function search.climb(setup, first, note)
  local best = first
  for _, factor in ipairs { COST_FACTOR, 1 / COST_FACTOR } do
    local last = first
    for _ = 1, best == first and MOST_STEPS or 0 do
      local trial = search.try(setup, last.cost * factor)
      local gains = trial.risk < best.risk or trial.misfit < 0.99 * last.misfit
      best, last = better(trial, best), trial
      if note then
        note(trial)
      end
      if not gains then
        break
      end
    end
  end
  return best
end

return search
