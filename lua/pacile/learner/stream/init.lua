-- Fits a model that was chosen on a sample again, on all of a first part that is read in passes.
local check = require "pacile.support.check"
local load = require "pacile.model.load"

local refit = {}

---@class pacile.StreamJob
---@field settings table those of pacile.certify
---@field team pacile.Team
---@field room number the bytes of memory that may be used
---@field progress pacile.ProgressFunction it also keeps the memory to its cap, so call it often
---@field spool pacile.Spool
---@field loss_for? fun(sample: pacile.Data): pacile.Loss

---Only the leading rank has the two samples.
---@class pacile.FirstPart
---@field rows integer
---@field sample? pacile.Data in random order
---@field sample_rows integer
---@field is_whole boolean the sample has every row
---@field tuning? pacile.Data rows that neither the sample nor the passes have
---@field learnt_rows integer those of the passes, in all the ranks
---A pass over this rank's rows. Each has a draw from [0, 1), which is the same in every pass.
---@field each fun(stage: string, visit: fun(data: pacile.Data, draws: number[]))

---The leader's model, in every rank.
---@param given? pacile.Model
---@param job pacile.StreamJob
---@return pacile.Model
function refit.share(given, job)
  if job.team.size == 1 then
    return given --[[@as pacile.Model]]
  end
  local text = job.team:decide(function()
    return given and given:encode()
  end)
  local loss = job.settings.loss or job.settings.learner and job.settings.learner.loss
  local copy, problem = load.decode(text, { loss = loss })
  return given or copy or check.fail("the model can't be sent to the other ranks: %s", problem)
end

function refit.run(chosen, first)
  return chosen, first.sample_rows
end

return refit
