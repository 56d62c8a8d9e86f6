-- From a sample to a step of trees, and to the scores of the rows that they held out.
local bins = require "pacile.features.trees.bins"
local boost = require "pacile.learner.trees.boost"
local check = require "pacile.support.check"
local core = require "pacile.core"
local grow_forest = require "pacile.learner.trees.forest"
local samples = require "pacile.learner.sample"
local targets = require "pacile.learner.trees.targets"
local trees = require "pacile.features.trees"

local fit = {}

---Estimates of a sample's targets.
---@class pacile.Member
---@field steps pacile.Step[] from the task's features to the estimates
---@field held? pacile.Matrix the estimates for the sample's scored rows, each made without its row
---@field report table

-- Trees of all kinds share a sample's bins.
local binned = setmetatable({}, { __mode = "k" })

---Without feature steps, trees take the raw rows.
---@param sample pacile.Sample
---@param count integer the most bins of a column
---@return { bins: pacile.Bins, block: pacile.Block }
function fit.binned(sample, count)
  if not binned[sample] or binned[sample].count ~= count then
    local x = #sample.task.steps == 0 and sample.raw.x or sample.x
    local fitted = bins.fit(x, { bins = count, runs = sample.runs, progress = sample.progress }, sample.rng)
    binned[sample] = { count = count, bins = fitted, block = bins.block(fitted, x, sample.progress) }
  end
  return binned[sample]
end

---@param sample pacile.Sample
---@param problem pacile.BinnedProblem
---@param bytes string
---@param averaged integer how many estimates the trees sum
---@return pacile.Step
local function step_of(sample, problem, bytes, averaged)
  return trees.step {
    columns = select(2, sample.x:shape()),
    reads_raw = #sample.task.steps == 0,
    bins = problem.bins.bytes,
    trees = bytes,
    link = problem.targets.link,
    offset = problem.targets.offset,
    scale = problem.targets.scale / averaged,
  }
end

---With `patience`, it boosts each of the sample's folds, and averages them.
---@param sample pacile.Sample
---@param settings pacile.Boosting
---@param values? pacile.Matrix to learn in place of its targets
---@return pacile.Member
function fit.boosted(sample, settings, values)
  local problem = check.merge(fit.binned(sample, settings.bins))
  problem.targets = targets.for_boosting(values or sample.targets)
  local folds = settings.patience and sample.folds or nil
  local boosted, parts = boost(problem, settings, sample, folds), {}
  for fold, means in ipairs(boosted.held_means or {}) do
    local first = (sample.fold_ends[fold - 1] or 0) + 1
    parts[fold] = means:select_rows(table.move(sample.scored, first, sample.fold_ends[fold], 1, {}))
  end
  local step = step_of(sample, problem, boosted.trees, folds and folds.count or 1)
  return {
    steps = { step },
    held = folds and targets.restore(problem.targets, core.matrix.stack(parts)),
    report = { rounds = boosted.rounds, leaves = settings.leaves, rate = settings.rate, trees = step.ensemble:count() },
  }
end

---@param sample pacile.Sample a dealt one
---@param settings pacile.Forestry
---@return pacile.Member
function fit.forest(sample, settings)
  local problem = check.merge(fit.binned(sample, settings.bins), { targets = targets.for_averaging(sample.targets) })
  local features = math.max(1, problem.bins.features)
  local tries = math.min(features, settings.tries or math.ceil(2 * math.sqrt(features)))
  local grown = grow_forest(problem, settings, sample, tries)
  return {
    steps = { step_of(sample, problem, grown.trees, grown.count) },
    held = targets.restore(problem.targets, grown.out_of_bag),
    report = { trees = grown.count, tries = tries, least_rows = settings.least_rows },
  }
end

---The fit of a learner that is one member.
---@param sample pacile.Sample
---@param member pacile.Member
---@return pacile.Fit
function fit.alone(sample, member)
  return {
    steps = member.steps,
    head = samples.head(sample, { 1 }),
    held_out = member.held and samples.held_out(sample, member.held),
    report = member.report,
  }
end

return fit
