-- Fits a model that was chosen on a sample again, on all of a first part that is read in passes.
-- The members that the sample chose are fitted anew, and blended on tuning rows that none of them has learnt from.
local assemble = require "pacile.learner.auto.assemble"
local base = require "pacile.learner.base"
local blend = require "pacile.learner.auto.blend"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local fit_chain = require "pacile.learner.stream.chain"
local linear = require "pacile.learner.stream.linear"
local load = require "pacile.model.load"
local many_outputs = require "pacile.learner.stream.many_outputs"
local model = require "pacile.model"
local new_context = require "pacile.learner.stream.context"
local predict = require "pacile.model.predict"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"
local ridge = require "pacile.learner.stream.ridge"
local samples = require "pacile.learner.sample"
local steps = require "pacile.features.steps"
local trees = require "pacile.learner.stream.trees"

local refit = {}

---@class pacile.StreamJob
---@field settings table those of pacile.certify
---@field team pacile.Team
---@field room number the bytes of memory that may be used
---@field progress pacile.ProgressFunction it also keeps the memory to its cap, so call it often
---@field tidy fun() keeps the memory to its cap, and reports nothing
---@field spool pacile.Spool
---@field loss_for? fun(sample: pacile.Data): pacile.Loss

---Only the leading rank has the two samples.
---@class pacile.FirstPart
---@field rows integer
---@field sample? pacile.Data in random order
---@field sample_rows integer
---@field is_whole boolean the sample has every row
---@field tuning? pacile.Data rows that neither the sample nor the passes have
---@field tuning_rows integer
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
  -- Every rank has the user's functions, which the text leaves out.
  local own = base.settings_of(job.settings.learner) or {}
  local copy, problem = load.decode(text, { loss = job.settings.loss or own.loss, features = own.features,
    kernel = type(own.kernel) == "table" and own.kernel.call and own.kernel or nil,
    token_features = own.token_features })
  if not copy then
    check.fail("the model can't be sent to the other ranks: %s", problem)
  end
  return given or copy --[[@as pacile.Model]]
end

---A member of the sample's model.
---@class pacile.ChosenMember
---@field name string
---@field steps pacile.Step[] from the filled rows to estimates of the targets
---@field report table
---@field settings table those that the user gave its learner

---A member that is being fitted. Every rank calls both functions.
---@class pacile.Trainee
---@field add fun(data: pacile.Data, targets: pacile.Matrix, draws: number[])
---@field finish fun(): pacile.Member? in the leader, with `held` on the tuning rows
---@field is_smaller? boolean than the sample's member, which may therefore still be of use

---By the name of a member of `auto`, or of a learner. Each gives nil if memory would not hold its work.
---@type table<string, fun(context: pacile.Refitting, chosen: pacile.ChosenMember): pacile.Trainee?>
local TRAINEES = {
  linear = ridge,
  rbf = ridge,
  ridge = ridge,
  kernel_ridge = ridge,
  trees = trees,
  log_trees = trees,
  text = linear,
  sparse = linear,
  logistic = linear,
  many_outputs = many_outputs,
}

-- With more outputs, boosting takes too long to stand in for a forest.
local MOST_BOOSTED_OUTPUTS = 100
-- Sums of squares would overflow.
local LARGEST_TARGET = 1e50

---@param state pacile.ModelState
local function is_blend(state)
  return state.steps[1] ~= nil and state.steps[#state.steps].kind == "joined"
end

---@param state pacile.ModelState
---@param name string the learner's
---@param settings table
---@return pacile.ChosenMember[]
local function members_of(state, name, settings)
  local last, reports, members = state.steps[#state.steps], name == "auto" and state.report.members, {}
  if reports and is_blend(state) then
    for index, report in ipairs(reports) do
      members[index] = { name = report.name, steps = last.branches[index], report = report, settings = {} }
    end
    return members
  end
  local weights, list = state.head.weights, state.steps
  if name ~= "trees" then
    local intercept = state.head.intercept or core.matrix.zeros(1, (weights:shape()))
    list = steps.chain(list, { { kind = "affine", weights = weights, intercept = intercept } })
  end
  local report = reports and reports[1] or state.report
  local has_own_weights = last and (last.kind == "affine" or last.kind == "link")
  local own_name = reports and has_own_weights and "many_outputs" or report.name or name
  return { { name = own_name, steps = list, report = report, settings = reports and {} or settings } }
end

---A forest can't be grown by passes. It stays as it is, and boosted trees on its bins join it.
---@param context pacile.Refitting
---@param members pacile.ChosenMember[]
---@return pacile.Trainee[]
---@return pacile.ChosenMember[] kept
local function enrol(context, members)
  local trainees, kept, forest, has_trees = {}, {}, nil, false
  for _, member in ipairs(members) do
    -- A constant has neither a penalty nor rounds.
    local enter = (member.report.lambda or member.report.rounds) and TRAINEES[member.name]
    local trainee = enter and enter(context, member) or nil
    trainees[#trainees + 1], kept[#kept + 1] = trainee, (not trainee or trainee.is_smaller) and member or nil
    forest, has_trees = member.name == "forest" and member or forest, has_trees or enter == trees
  end
  if context.blends and forest and not has_trees and context.width_after(forest.steps) <= MOST_BOOSTED_OUTPUTS then
    trainees[#trainees + 1] = trees(context, forest)
  end
  return trainees, kept
end

---@param context pacile.Refitting
---@param members pacile.Member[]
---@return pacile.Fit
local function blended(context, members)
  local runners, chosen_members, weights, listed = {}, {}, {}, {}
  for index, member in ipairs(members) do
    runners[index] = { member = member }
  end
  local chosen, weight_of = blend.weigh(blend.compare(context.tuning, runners))
  for place, index in ipairs(chosen) do
    chosen_members[place], weights[place] = members[index], weight_of[index]
    listed[place] = check.merge(members[index].report, { weight = weights[place] })
  end
  local lone = #chosen == 1 and chosen_members[1]
  local fit
  if lone and lone.features then
    fit, listed[1].weight = assemble.ridge(context.tuning, lone.plain or lone), 1
  else
    fit = assemble.blend(context.tuning, chosen_members, weights)
  end
  local heaviest = { weight = 0 }
  for _, report in ipairs(listed) do
    heaviest = report.kernel and report.weight > heaviest.weight and report or heaviest
  end
  fit.report = { sharpness = fit.report.sharpness, members = listed }
  for _, name in ipairs { "kernel", "gamma", "scaling", "lambda" } do
    fit.report[name] = heaviest[name]
  end
  return fit
end

---The fit of one member that stands alone, in the form that the sample's model had.
---@param context pacile.Refitting
---@param state pacile.ModelState
---@param member pacile.Member
---@return pacile.Fit
local function alone(context, state, member)
  local list, head, last = steps.chain(member.steps), check.merge(state.head), member.steps[#member.steps]
  if last.kind == "affine" then
    list[#list], head.weights, head.intercept = nil, last.weights, head.intercept and last.intercept
  end
  local report = check.merge(member.report, { members = state.report.members and { member.report } })
  report.name, report.weight, report.leave_one_out, report.trials = nil, nil, nil, nil
  return { steps = list, head = head, held_out = samples.held_out(context.tuning, member.held), report = report }
end

---@param state pacile.ModelState
---@param first pacile.FirstPart
---@param job pacile.StreamJob
---@param name string
---@param settings table
---@return pacile.Fit? fit in the leader
---@return boolean is_fitted
local function fit_members(state, first, job, name, settings)
  local context, members = new_context(state, first, job, name == "auto"), members_of(state, name, settings)
  -- A lone model of texts or of many outputs has no rival, and keeps its form.
  context.blends = name == "auto" and (is_blend(state) or TRAINEES[members[1].name] == ridge)
  local is_huge = job.team:decide(function()
    return math.max(context.tuning.targets:max(), -context.tuning.targets:min()) > LARGEST_TARGET
  end)
  local trainees, kept = enrol(context, is_huge and {} or members)
  if not trainees[1] then
    return nil, false
  end
  local loss, fitted = protocol.of(state.loss), {}
  first.each("learning from all the rows", function(given, draws)
    local data = base.on_levels(given, loss)
    local targets = context.targets(data)
    for _, trainee in ipairs(trainees) do
      trainee.add(data, targets, draws)
    end
  end)
  while trainees[1] do
    fitted[#fitted + 1] = table.remove(trainees, 1).finish()
  end
  if job.team.rank > 0 or not context.blends then
    return fitted[1] and alone(context, state, fitted[1]), true
  end
  for _, member in ipairs(kept) do
    local report = check.merge(member.report, { sample_only = true })
    fitted[#fitted + 1] = { steps = member.steps, held = context.estimate(member.steps), report = report }
  end
  return blended(context, fitted), true
end

---@param state pacile.ModelState
---@param fit pacile.Fit
---@return pacile.Model
local function model_of(state, fit)
  local parts = check.merge(state, { steps = fit.steps, head = fit.head })
  parts.report = check.merge({ converged = true, steps = 0 }, fit.report)
  parts.held_out, parts.probes = fit.held_out, nil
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
  local function losses(given)
    local state = model.state(given)
    return protocol.of(state.loss).values(predict.outputs(state, dataset.raw(tuning), job.progress), tuning.y)
  end
  local gains = losses(new) - losses(old)
  return gains:sum() > 2 * gains:norm()
end

---@param chosen? pacile.Model the leader's, which was fitted on the sample
---@param first pacile.FirstPart
---@param job pacile.StreamJob
---@return pacile.Model? model in the leader
---@return integer rows that it learnt from
---@return string? warning
function refit.run(chosen, first, job)
  if first.is_whole then
    return chosen, first.rows
  end
  local learner = job.settings.learner
  local known = base.settings_of(learner)
  local name, settings = not learner and "auto" or known and learner.name or "the user's", known or {}
  local fit, is_fitted = nil, false
  if first.tuning_rows > 0 and (name == "auto" or name == "chain" or TRAINEES[name]) then
    local state = model.state(refit.share(chosen, job))
    local loss = protocol.of(state.loss)
    if first.sample then
      first.sample, first.tuning = base.on_levels(first.sample, loss), base.on_levels(first.tuning, loss)
    end
    if state.head.kind == "chain" then
      fit, is_fitted = fit_chain(first, job, loss, settings), true
    else
      fit, is_fitted = fit_members(state, first, job, name, settings)
    end
  end
  local new = chosen and fit and model_of(model.state(chosen), fit)
  local reason = first.tuning_rows == 0 and "none was set aside to tune on"
    or not is_fitted and "it can't be fitted by passes, or not in this memory"
    or chosen and new and name == "auto" and was_better(chosen, new, first.tuning, job)
    and "a fit on all of them did worse"
  if not reason then
    return new, first.learnt_rows
  end
  return chosen, first.sample_rows,
    ("the model learnt from a sample, %d of the %d rows of the first part, because %s"):format(first.sample_rows,
      first.rows, reason)
end

return refit
