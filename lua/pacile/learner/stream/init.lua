-- Fits the plan of a model that was chosen on a sample, on all the training rows of a stream, which are read in passes.
-- Its members are blended on tuning rows that none of them has learnt from.
local assemble = require "pacile.learner.auto.assemble"
local base = require "pacile.learner.base"
local batch = require "pacile.math.batch"
local by_moments = require "pacile.learner.stream.moments"
local check = require "pacile.support.check"
local dataset = require "pacile.data.dataset"
local envelope = require "pacile.support.envelope"
local fit_chain = require "pacile.learner.stream.chain"
local groups = require "pacile.data.groups"
local heads = require "pacile.model.head"
local inputs = require "pacile.data.inputs"
local linear = require "pacile.learner.stream.linear"
local load = require "pacile.model.load"
local model = require "pacile.model"
local new_context = require "pacile.learner.stream.context"
local predict = require "pacile.model.predict"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"
local samples = require "pacile.learner.sample"
local steps = require "pacile.features.steps"
local trees = require "pacile.learner.stream.trees"

local refit = {}

---@class pacile.StreamJob
---@field settings table those of pacile.certify
---@field comm pacile.Communicator
---@field budget number the bytes of memory that may be used
---@field progress pacile.ProgressFunction it also keeps the memory to its cap, so call it often
---@field check_heap fun() keeps the memory to its cap, and reports nothing
---@field spool pacile.Spool
---@field loss_name? string that of the next
---@field loss_for? fun(sample: pacile.Data): pacile.Loss
---@field model? pacile.Model to certify, in place of learning one
---@field state? pacile.ModelState that model's, with the subgroups of these rows
---@field warn? fun(warnings: string[])

---Only the leading rank has the two samples.
---@class pacile.TrainingRows
---@field rows integer
---@field sample? pacile.Data in random order
---@field sample_rows integer
---@field is_whole boolean the sample has every row
---@field tuning? pacile.Data rows that neither the sample nor the passes have
---@field tuning_rows integer
---@field learnt_rows integer those of the passes, in all the ranks
---A pass over this rank's rows. Each has a draw from [0, 1), which is the same in every pass.
---@field each fun(stage: string, visit: fun(data: pacile.Data, draws: number[]))

---What the user wrote in Lua. Every rank has it, and the text of a model leaves it out.
---@param job pacile.StreamJob
---@return pacile.LoadOptions
local function users_functions(job)
  local own = base.settings_of(job.settings.learner) or {}
  return {
    loss = job.settings.loss or own.loss,
    features = own.features,
    kernel = type(own.kernel) == "table" and own.kernel.call and own.kernel or nil,
    token_features = own.token_features,
  }
end

---The leader's model, in every rank.
---@param given? pacile.Model
---@param job pacile.StreamJob
---@return pacile.Model
function refit.share(given, job)
  if job.comm.size == 1 then
    return given --[[@as pacile.Model]]
  end
  local text = job.comm:broadcast(function()
    return given and given:encode()
  end)
  local copy, problem = load.decode(text, users_functions(job))
  if not copy then
    check.fail("the model can't be sent to the other ranks: %s", problem)
  end
  return given or copy --[[@as pacile.Model]]
end

---The leader's plan, in every rank. The members as they were fitted stay in the leader.
---@param plan? pacile.Plan
---@param job pacile.StreamJob
---@return pacile.Plan?
local function share_plan(plan, job)
  local sent = job.comm.size > 1 and job.comm:broadcast(function()
    local members, lists = {}, { plan and steps.store(plan.features) }
    for index, member in ipairs(plan and plan.members or {}) do
      members[index] = check.merge(member, { features = false, steps = false })
      lists[index + 1] = steps.store(member.features)
    end
    return plan and check.merge(plan, { members = members, features = envelope.encode("steps", lists) })
  end)
  if plan or not sent then
    return plan
  end
  local lists = assert(load.steps(sent.features, users_functions(job)))
  for index, member in ipairs(sent.members) do
    member.features = lists[index + 1]
  end
  return check.merge(sent, { features = lists[1] })
end

---A member that is being fitted. Every rank calls both functions. If more rows are added after `finish`, its next call
---keeps the choices that the first one made on the tuning rows.
---@class pacile.BatchFit
---@field add fun(data: pacile.Data, targets: pacile.Matrix, draws: number[])
---@field finish fun(): pacile.Member? in the leader. Its report has what differs from the plan's
---@field is_smaller? boolean than the sample's member, which may therefore still be of use

---Each gives nil if memory would not hold its work.
---@type table<string, fun(context: pacile.StreamContext, planned: any): pacile.BatchFit?>
local METHODS = { ridge = by_moments.ridge, discriminant = by_moments.discriminant, linear = linear, boosting = trees }

-- The most that a certificate and the fingerprint of all the rows are likely to add to a model.
local STREAM_BYTES = 9e4

-- Outside this range, sums of squares would overflow or vanish.
local LARGEST_TARGET, SMALLEST_TARGET = 1e50, 1e-50

---The fit of one member that stands alone, under the head that the sample's model had.
---@param context pacile.StreamContext
---@param state pacile.ModelState
---@param member table a pacile.Member with `held`. Only a ridge regression has `features`
---@return pacile.Fit
local function alone(context, state, member)
  local list, head, held = member.features or member.steps, check.merge(state.head), member.held
  if member.features then
    head.weights, head.intercept = member.fit.weights, head.intercept and member.fit.intercept
  else
    held = heads.scores({ weights = head.weights, intercept = head.intercept }, held)
  end
  local report = check.merge(member.report,
    { members = state.report.members and { check.merge(member.report, { name = member.name, weight = 1 }) } })
  return { steps = list, head = head, held_out = samples.held_out(context.tuning, held), report = report }
end

---@param context pacile.StreamContext
---@param fit pacile.BatchFit
---@param planned pacile.PlannedMember
---@return pacile.Member? member in the leader
local function finish(context, fit, planned)
  local member, tuning = fit.finish(), context.first.tuning
  local held = member and (member.held or context.estimate(member.steps))
  if context.has_time then
    if tuning then
      fit.add(tuning, context.tuning.targets, context.tuning.rng:uniform(tuning:size(), 1):column(1))
    end
    member = fit.finish()
  end
  return member
    and check.merge(member, { name = planned.name, held = held, report = check.merge(planned.report, member.report) })
end

---Fits the members that can be, in one pass for all and whatever passes each then needs.
---@param context pacile.StreamContext
---@param plan pacile.Plan
---@param loss pacile.LossDefinition
---@return pacile.Member[]? members in the leader; nil in every rank if none can be fitted
local function fit_members(context, plan, loss)
  local fits, members, kept = {}, {}, {}
  for _, planned in ipairs(plan.members) do
    local fit = planned.method and METHODS[planned.method](context, planned)
    fits[#fits + 1] = fit and check.merge(fit, { planned = planned })
    if planned.steps and (not fit or fit.is_smaller) then
      local report = check.merge(planned.report, { sample_only = true })
      kept[#kept + 1] = { name = planned.name, steps = planned.steps, report = report }
    end
  end
  if not fits[1] then
    return nil
  end
  context.first.each("learning from all the rows", function(given, draws)
    local data = base.on_levels(given, loss)
    local targets = context.targets(data)
    for _, fit in ipairs(fits) do
      fit.add(data, targets, draws)
    end
  end)
  -- Each is let go once it has finished, to free its memory.
  while fits[1] do
    local fit = table.remove(fits, 1)
    members[#members + 1] = finish(context, fit, fit.planned)
  end
  for _, member in ipairs(kept) do
    members[#members + 1] = check.merge(member, { held = context.estimate(member.steps) })
  end
  return members
end

---@param job pacile.StreamJob
---@return boolean
local function uses_auto(job)
  return not job.settings.learner or job.settings.learner.name == "auto"
end

---Gives the fit in the leader, and the rows that it learnt from, or nil if it can't be fitted.
---@alias pacile.PlanFit fun(state: any, plan: any, first: pacile.TrainingRows, job: pacile.StreamJob, ...): any, any

---@type pacile.PlanFit
local function fit_plan(state, plan, first, job)
  local loss, is_default = protocol.of(state.loss), uses_auto(job)
  if first.sample then
    first.sample, first.tuning = base.on_levels(first.sample, loss), base.on_levels(first.tuning, loss)
  end
  local context = new_context(state, first, job, plan, is_default)
  local size = job.comm:broadcast(function()
    return math.max(context.tuning.targets:max(), -context.tuning.targets:min())
  end)
  local members = size <= LARGEST_TARGET and (size == 0 or size >= SMALLEST_TARGET) and fit_members(context, plan, loss)
  local rows = members and first.learnt_rows + (context.has_time and first.tuning_rows or 0) or nil
  if not members or job.comm.rank > 0 then
    return nil, rows
  end
  local fit = plan.blends and assemble.blend(context.tuning, members) or alone(context, state, members[1])
  return check.merge(fit, { steps = steps.chain(plan.features, fit.steps) }), rows
end

---By the plan's kind. Each also gets `fit_plan`.
---@type table<string, pacile.PlanFit>
local PLAN_KINDS = {
  chain = function(state, plan, first, job)
    local settings = { passes = plan.passes, token_features = users_functions(job).token_features }
    return fit_chain(first, job, protocol.of(state.loss), settings), first.learnt_rows
  end,
  parser = require "pacile.learner.stream.parser",
  parts = require "pacile.learner.stream.parts",
}

---@param state pacile.ModelState
---@param fit pacile.Fit
---@return pacile.Model
local function model_of(state, fit)
  local parts = check.merge(state, { steps = fit.steps, head = fit.head })
  parts.report = check.merge({ converged = true, steps = 0 }, fit.report)
  parts.held_out, parts.probes, parts.plan = fit.held_out, nil, nil
  parts.calibration = probabilities.calibration(protocol.of(state.loss), fit.held_out)
  return model.new(parts)
end

---Whether the sample's model is the better on the tuning rows, by more than two standard errors.
---@param old pacile.Model
---@param new pacile.Model
---@param tuning pacile.Data
---@param job pacile.StreamJob
---@return boolean
local function was_better(old, new, tuning, job)
  local held_out = model.state(new).held_out
  local rows = held_out and batch.count(held_out.y) or tuning:size()
  local function losses(given)
    local state, raw = model.state(given), inputs.slice(dataset.raw(tuning), 1, rows)
    local outputs = predict.outputs(state, raw, job.progress)
    return groups.means(protocol.of(state.loss).values(outputs, batch.slice(tuning.y, 1, rows)), tuning.groups)
  end
  -- With time, the new model has by now learnt from the tuning rows, so its losses from before that count.
  local gains = (held_out and held_out.losses or losses(new)) - losses(old)
  return gains:sum() > 2 * gains:norm()
end

---@param chosen? pacile.Model the leader's, which was fitted on the sample
---@param first pacile.TrainingRows
---@param job pacile.StreamJob
---@return pacile.Model? model in the leader
---@return integer rows that it learnt from
---@return string? warning
function refit.run(chosen, first, job)
  if first.is_whole then
    return chosen, first.rows
  end
  -- A user's own learner may have changed the rows that it handed to one of ours.
  local learner, fit, rows = job.settings.learner, nil, nil
  local is_ours = not learner or base.settings_of(learner)
  local plan = is_ours and first.tuning_rows > 0 and share_plan(chosen and model.state(chosen).plan, job)
  if plan then
    fit, rows = (PLAN_KINDS[plan.kind] or fit_plan)(model.state(refit.share(chosen, job)), plan, first, job, fit_plan)
  end
  local new = chosen and fit and model_of(model.state(chosen), fit)
  local size = (base.settings_of(learner) or job.settings).model_size
  local reason = first.tuning_rows == 0 and "none was set aside to tune on"
    or new and size and #new:encode() + STREAM_BYTES > 1e6 * size and "a fit on all of them is beyond model_size"
    or not rows and "it can't be fitted by passes, or not in this memory"
    or chosen and new and uses_auto(job) and was_better(chosen, new, first.tuning, job)
    and "a fit on all of them did worse"
  if not reason then
    return new, rows --[[@as integer]]
  end
  return chosen, first.sample_rows,
    ("the model learnt from a sample, %d of the %d training rows, because %s"):format(first.sample_rows,
      first.rows, reason)
end

return refit
