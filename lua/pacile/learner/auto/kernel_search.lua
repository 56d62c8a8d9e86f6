-- The best single ridge regression, over scalings, kernels and bandwidths.
local assemble = require "pacile.learner.auto.assemble"
local entrants = require "pacile.learner.auto.entrants"
local race = require "pacile.learner.auto.race"
local samples = require "pacile.learner.sample"
local supported_columns = require "pacile.learner.supported_columns"

---@param task pacile.Task
---@param settings { kernel: "auto"|"linear"|"rbf", seed: integer, progress?: pacile.ProgressFunction }
---@param landmarks? integer the most that a kernel may have
---@param supported? pacile.SupportedColumns
---@return pacile.Fit
return function(task, settings, landmarks, supported)
  local sample, columns = samples.of(task, settings), supported or supported_columns.among(task)
  if #columns.selection.columns == 0 then
    return assemble.constant(sample, columns.selection)
  end
  local best, least = nil, math.huge
  samples.with_folds(sample)
  for _, entrant in ipairs(entrants.ridges(sample, columns, settings.kernel, landmarks)) do
    local fit = assemble.ridge(sample, race(sample, { entrant })[1].member --[[@as pacile.RidgeMember]])
    if fit.held_out.losses:mean() < least then
      best, least = fit, fit.held_out.losses:mean()
    end
  end
  return best --[[@as pacile.Fit]]
end
