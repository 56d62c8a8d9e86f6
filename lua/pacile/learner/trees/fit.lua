-- From a sample to a step of trees, and to the scores of the rows that they held out.
local batch = require "pacile.math.batch"
local bins = require "pacile.features.trees.bins"
local boost = require "pacile.learner.trees.boost"
local check = require "pacile.support.check"
local folds = require "pacile.data.folds"
local grow_forest = require "pacile.learner.trees.forest"
local inputs = require "pacile.data.inputs"
local plan = require "pacile.learner.plan"
local samples = require "pacile.learner.sample"
local steps = require "pacile.features.steps"
local targets = require "pacile.learner.trees.targets"
local trees = require "pacile.features.trees"

local fit = {}

local MOST_SCORED_TREES = 100

---Estimates of a sample's targets.
---@class pacile.Member
---@field steps pacile.Step[] from the task's features to the estimates
---@field held? pacile.Matrix the estimates for the sample's scored rows, each made without its row
---@field report table
---@field name? string
---@field plan? table its part of a pacile.PlannedMember
---@field refit? fun(): pacile.Step[] with time, `steps` learnt from the earlier rows only, and this learns from all

-- Trees of all kinds share a sample's bins.
local binned = setmetatable({}, { __mode = "k" })

---Without feature steps, trees take the raw rows.
---@param sample pacile.Sample
---@param count integer the most bins of a column
---@return { bins: pacile.Bins, block: pacile.Block }
local function bins_of(sample, count)
  if not binned[sample] or binned[sample].count ~= count then
    local x = #sample.task.steps == 0 and sample.raw.x or sample.x
    local fitted = bins.fit(x, { bins = count, runs = sample.runs, progress = sample.progress }, sample.rng)
    binned[sample] = { count = count, bins = fitted, block = bins.block(fitted, x, sample.progress) }
  end
  return binned[sample]
end

---The fields of a step of trees that say how it reads a row.
---@param sample pacile.Sample
---@param problem pacile.BinnedProblem
---@return { columns: integer, reads_raw: boolean, bins: string }
local function reading(sample, problem)
  return { columns = select(2, sample.x:shape()), reads_raw = #sample.task.steps == 0, bins = problem.bins.bytes }
end

---@param sample pacile.Sample
---@param problem pacile.BinnedProblem
---@param bytes string
---@param averaged integer how many estimates the trees sum
---@return pacile.Step
local function step_of(sample, problem, bytes, averaged)
  return trees.step(check.merge(reading(sample, problem), {
    trees = bytes,
    link = problem.targets.link,
    offset = problem.targets.offset,
    scale = problem.targets.scale / averaged,
  }))
end

---With `patience`, it boosts each of the sample's folds, and averages them.
---@param sample pacile.Sample
---@param settings pacile.Boosting
---@param logarithms? boolean learn those of the targets, for estimates nearer the median, as the absolute error wants
---@return pacile.Member
function fit.boosted(sample, settings, logarithms)
  local values = logarithms and targets.logarithms(sample.targets, 0) or sample.targets
  local problem = check.merge(bins_of(sample, settings.bins), { targets = targets.for_boosting(values) })
  local after = { logarithms and { kind = "link", link = "exponential" } or nil }
  local partition = settings.patience and sample.folds or nil
  local boosted = boost(problem, settings, sample, partition)
  local step = step_of(sample, problem, boosted.trees, partition and #partition.ends or 1)
  local kept = { compact = settings.compact, most_bytes = sample.most_bytes < math.huge and settings.most_bytes or nil }
  return {
    steps = steps.chain({ step }, after),
    held = partition and steps.apply(after, targets.restore(problem.targets, boosted.held)),
    report = { rounds = boosted.rounds, leaves = settings.leaves, rate = settings.rate, trees = step.ensemble:count() },
    plan = { method = "boosting", bins = reading(sample, problem), logarithms = logarithms, settings = kept },
    refit = partition and partition.time and function()
      local on_all = boost(problem, check.merge(settings, { rounds = boosted.rounds }), sample)
      return steps.chain({ step_of(sample, problem, on_all.trees, 1) }, after)
    end,
  }
end

---@param sample pacile.Sample
---@param settings pacile.ForestGrowth
---@return pacile.Member member whose `held` are the out-of-bag estimates of the scored rows, if there are any
local function forest_on(sample, settings)
  local problem = check.merge(bins_of(sample, settings.bins), { targets = targets.for_averaging(sample.targets) })
  local features = math.max(1, problem.bins.features)
  local tries = math.min(features, settings.tries or math.ceil(2 * math.sqrt(features)))
  local grown = grow_forest(problem, settings, sample, tries)
  return {
    steps = { step_of(sample, problem, grown.trees, grown.count) },
    held = sample.scored and targets.restore(problem.targets, grown.out_of_bag:select_rows(sample.scored)),
    report = { trees = grown.count, tries = tries, least_rows = settings.least_rows },
    plan = { bins = reading(sample, problem) },
  }
end

---With time, out-of-bag estimates would have learnt from later rows, so a forest of the earlier rows is scored.
---@param sample pacile.Sample with folds
---@param settings pacile.ForestGrowth
---@return pacile.Member
function fit.forest(sample, settings)
  if not sample.time then
    return forest_on(sample, settings)
  end
  local fold = folds.list(sample.folds)[1]
  local fewer = check.merge(settings, { trees = math.min(settings.trees, MOST_SCORED_TREES) })
  local member, latest = forest_on(samples.select(sample, fold.train), fewer), samples.select(sample, fold.test)
  member.held = batch.in_blocks(latest.rows, member.report.trees, function(first, last)
    return (steps.apply(member.steps, batch.slice(latest.x, first, last), inputs.slice(latest.raw, first, last)))
  end, sample.progress)
  function member.refit()
    local on_all = forest_on(sample, settings)
    member.report, member.plan = on_all.report, on_all.plan
    return on_all.steps
  end
  return member
end

---The fit of a learner that is one member.
---@param sample pacile.Sample
---@param member pacile.Member
---@return pacile.Fit
function fit.alone(sample, member)
  return {
    steps = member.refit and member.refit() or member.steps,
    head = samples.head(sample, { 1 }),
    held_out = member.held and samples.held_out(sample, member.held),
    report = member.report,
    plan = plan.of { member },
  }
end

return fit
