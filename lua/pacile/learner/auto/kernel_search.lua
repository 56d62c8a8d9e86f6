-- The best single ridge regression, over scalings, kernels and bandwidths.
local assemble = require "pacile.learner.auto.assemble"
local candidates = require "pacile.learner.auto.candidates"
local check = require "pacile.support.check"
local halving = require "pacile.learner.auto.halving"
local plan = require "pacile.learner.plan"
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
  for _, candidate in ipairs(candidates.ridges(sample, columns, settings.kernel, landmarks)) do
    local member = halving(sample, { candidate })[1] --[[@as pacile.RidgeMember]]
    local fit = check.merge(assemble.ridge(sample, member), { plan = plan.of({ member }, true) })
    if fit.held_out.losses:mean() < least then
      best, least = fit, fit.held_out.losses:mean()
    end
  end
  return best --[[@as pacile.Fit]]
end
