-- A parser on a stream. It takes a step for each sentence, so the leading rank trains it alone.
local shuffle = require "pacile.learner.stream.shuffle"
local training = require "pacile.learner.parser.training"

local WEIGHTS_SHARE = 0.4

---@type pacile.PlanFit
return function(_, plan, first, job)
  local records = shuffle(first, job)
  local settings = { passes = plan.passes, seed = job.settings.seed, progress = job.progress,
    bytes = WEIGHTS_SHARE * job.budget }
  return job.comm.rank == 0 and training(function(visit)
    for _, record in ipairs(records) do
      visit(job.spool:read(record))
    end
  end, settings) or nil, first.learnt_rows
end
