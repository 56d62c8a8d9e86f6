-- What every member that is fitted on a stream needs: the way from a batch to its features and its targets.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local head = require "pacile.model.head"
local inputs = require "pacile.data.inputs"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local quantities = require "pacile.learner.auto.quantities"
local report_progress = require "pacile.support.progress"
local samples = require "pacile.learner.sample"
local steps = require "pacile.features.steps"

-- Cells in the widest matrix of a block. Sparse features are far smaller than their width says.
local BLOCK_CELLS, FEWEST_BLOCK_ROWS = 1 << 19, 512
local TYPICAL_ROWS = 5000

---@class pacile.StreamContext
---@field job pacile.StreamJob
---@field first pacile.TrainingRows
---@field has_time boolean the tuning rows are the latest, so the members learn from them too, once they are tuned
---@field outputs integer the columns of the targets
---@field blends? boolean the members will be weighed against each other
---@field tuning? pacile.Sample the leader's tuning rows, all of them scored
---@field some_rows? pacile.Data the leader's: a few of the sample
---@field targets fun(data: pacile.Data): pacile.Matrix
---@field apply fun(list: pacile.Step[], data: pacile.Data): pacile.Matrix, pacile.Raw
---@field width_after fun(list: pacile.Step[]): integer
---@field in_blocks fun(list: pacile.Step[], data: pacile.Data, visit: fun(x: pacile.M, first: integer, last: integer))
---@field estimate fun(list: pacile.Step[]): pacile.Matrix the output of steps on the tuning rows

---Answers in the coordinates of a head. A batch's own coordinates may be other ones: only those that it touches.
---@param given pacile.Head
---@param loss pacile.LossDefinition
---@param y pacile.Answers
---@return pacile.Matrix dense
local function targets_for(given, loss, y)
  local rank, compact = given.weights:shape(), loss.compact_coordinates and loss.compact_coordinates(y)
  if compact and given.offset and select(2, compact:shape()) == rank then
    return compact:to_dense()
  end
  local targets, basis, offset = loss.coordinates(y)
  if offset then
    return head.coordinates(loss, y, given.offset ~= nil).targets
  end
  local embedded = basis and targets * basis or targets
  return (given.basis and core.matrix.product(embedded, given.basis, "b") or embedded):to_dense()
end

---@param state pacile.ModelState of the model that was fitted on the sample
---@param first pacile.TrainingRows whose samples are in its columns
---@param job pacile.StreamJob
---@param plan pacile.Plan its features come before every list of steps
---@param winsorizes boolean outliers among quantities are moved to the sample's tails, as the default does
---@return pacile.StreamContext
return function(state, first, job, plan, winsorizes)
  local loss, context = protocol.of(state.loss), { job = job, first = first, blends = plan.blends }
  context.outputs = state.head.weights:shape()
  context.has_time = job.comm:broadcast(function()
    return first.tuning.time ~= nil
  end)

  local function widths(list)
    local raw_shape = { width = state.widths[1], schema = state.schema }
    return steps.widths(steps.chain(plan.features, list), state.widths[1], raw_shape)
  end

  local function apply(list, raw)
    return steps.apply(steps.chain(plan.features, list), predict.filled(raw.x, state.fill), raw)
  end

  local typical = winsorizes and loss.continuous and job.comm:broadcast(function()
    return targets_for(state.head, loss, batch.slice(first.sample.y, 1, math.min(TYPICAL_ROWS, first.sample_rows)))
  end)

  function context.targets(data)
    local targets = targets_for(state.head, loss, data.y)
    return typical and quantities.winsorized(targets, typical) or targets
  end

  function context.apply(list, data)
    return apply(list, dataset.raw(data))
  end

  function context.width_after(list)
    return widths(list)[#plan.features + #list + 1]
  end

  function context.in_blocks(list, data, visit)
    local raw, rows = dataset.raw(data), data:size()
    local size = math.max(FEWEST_BLOCK_ROWS, BLOCK_CELLS // math.max(1, (select(2, widths(list)))))
    for from = 1, rows, size do
      local to = math.min(from + size - 1, rows)
      job.check_heap()
      visit(apply(list, inputs.slice(raw, from, to)), from, to)
    end
  end

  function context.estimate(list)
    local parts = {}
    context.in_blocks(list, first.tuning, function(x, from)
      report_progress(job.progress, "scoring held-out rows", from - 1, first.tuning:size())
      parts[#parts + 1] = x
    end)
    return batch.stack(parts):to_dense()
  end

  if first.tuning then
    local data = first.tuning --[[@as pacile.Data]]
    local scored = batch.range(1, data:size())
    local task = { data = data, x = data.x, raw = dataset.raw(data), y = data.y, loss = loss, steps = {} }
    local tuning = samples.of(task, job.settings)
    tuning.targets, tuning.unit, tuning.scored = context.targets(data), 1, scored
    tuning.coordinates = { targets = tuning.targets, basis = state.head.basis, offset = state.head.offset }
    context.tuning = tuning
    context.some_rows = first.sample:select(batch.range(1, math.min(TYPICAL_ROWS, first.sample_rows)))
  end
  return context
end
