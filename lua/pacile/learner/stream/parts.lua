-- Fits the plan of a scorer of parts on a stream, whose rows it sees as their items.
local check = require "pacile.support.check"
local layout = require "pacile.data.layout"
local parts = require "pacile.learner.parts"
local protocol = require "pacile.loss.protocol"

-- Steps of this size spread a row's items evenly over the draws.
local GOLDEN = (math.sqrt(5) - 1) / 2

---@param state pacile.ModelState
---@param plan pacile.Plan
---@param first pacile.TrainingRows
---@param job pacile.StreamJob
---@param fit_members pacile.PlanFit
---@return pacile.Fit?, integer?
return function(state, plan, first, job, fit_members)
  local loss, own = protocol.of(state.loss), check.merge(first)
  own.sample = first.sample and parts.flattened(first.sample, loss)
  own.tuning = first.tuning and parts.flattened(first.tuning, loss)
  own.sample_rows, own.tuning_rows = table.unpack(job.comm:broadcast(function()
    return { own.sample:size(), own.tuning:size() }
  end))
  -- It only sizes the work, so the sample's estimate will do.
  own.learnt_rows = math.ceil(first.learnt_rows * own.sample_rows / first.sample_rows)
  function own.each(stage, visit)
    first.each(stage, function(data, draws)
      local items, whole = parts.flattened(data, loss)
      local spread = {}
      for row, last in ipairs(whole.ends) do
        for item = #spread + 1, last do
          spread[item] = (draws[row] + (last - item) * GOLDEN) % 1
        end
      end
      visit(items, spread)
    end)
  end
  local columns, fill = parts.columns(state.schema), state.head --[[@as pacile.PartsHead]].fill
  local fit, rows = fit_members({ schema = columns, fill = fill, widths = { layout.x_columns(columns) },
    loss = parts.loss, head = plan.head, report = state.report }, plan, own, job)
  return fit and parts.wrapped(fit, fill),
    rows and first.learnt_rows + (rows > own.learnt_rows and first.tuning_rows or 0)
end
