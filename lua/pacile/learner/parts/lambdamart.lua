-- LambdaMART: boosted trees on the gradients of src/core/lambdas.h. Its scores rank a row's items, but estimate
-- nothing.
local base = require "pacile.learner.base"
local bins = require "pacile.features.trees.bins"
local check = require "pacile.support.check"
local core = require "pacile.core"
local defaults = require "pacile.learner.trees.defaults"
local items = require "pacile.data.inputs.items"
local quantiles = require "pacile.features.quantiles"
local report_progress = require "pacile.support.progress"
local samples = require "pacile.learner.sample"
local trees = require "pacile.features.trees"
local validators = require "pacile.learner.trees.validators"

local matrix = core.matrix

local lambdamart = {}

-- A grower takes curvatures of at most a quarter, so they and the gradients are scaled down alike.
local SHRINK = 1 / 32
local ROWS_PER_LEAF, FEWEST_LEAVES, USUAL_ROUNDS = 30, 6, 100

---A query says less than as many independent items would, so the trees' size follows the number of queries.
---@param sample pacile.Sample
---@return pacile.Boosting
function lambdamart.defaults(sample)
  local usual = defaults(sample.rows, 1, quantiles.typical_cells(sample.x))
  local leaves = math.max(FEWEST_LEAVES, #sample.task.whole.ends // ROWS_PER_LEAF)
  return check.merge(usual, { leaves = math.min(usual.leaves, leaves), patience = 2 * usual.patience })
end

---@class pacile.Ranker
---@field step pacile.Step the mean of the folds' trees
---@field rounds integer
---@field held? number[] each held-out item's score

---@param sample pacile.Sample
---@param settings pacile.Boosting
---@param folds? integer[] the fold that holds each row of items out, or 0. They stop when their NDCG no longer rises
---@return pacile.Ranker
function lambdamart.boost(sample, settings, folds)
  local whole, reads_raw = sample.task.whole --[[@as pacile.PartRows]], #sample.task.steps == 0
  local x = reads_raw and sample.raw.x or sample.x
  local fitted = bins.fit(x, { bins = settings.bins, runs = sample.runs, progress = sample.progress }, sample.rng)
  local block, counts, numbers, count = bins.block(fitted, x, sample.progress), items.counts(whole.items), {}, 1
  for row, fold in ipairs(folds or {}) do
    count = math.max(count, fold)
    for _ = 1, counts[row] do
      numbers[#numbers + 1] = fold
    end
  end
  local grower = core.trees.grower(fitted.binning, { rows = sample.rows, outputs = 1, together = false, batch = 1,
    link = "logistic", leaves = settings.leaves, rate = settings.rate, feature_share = settings.feature_share,
    penalty = SHRINK * settings.penalty, least_rows = settings.least_rows })
  local sizes, draws = matrix.column(counts), folds and matrix.column(numbers)
  local gains = sample.task.y:select_columns { 1 }
  local scores, grown = {}, {}
  local best = { ndcg = -math.huge, rounds = 0 }

  ---Adds a tree, and returns the sum of the held-out rows' NDCG before it.
  local function grow(fold)
    local ndcg, means, targets = core.lambdas.compute(scores[fold], gains, sizes, whole.loss.parts.ranks_to, SHRINK)
    local sum = 0
    for row, own in ipairs(folds or {}) do
      sum = sum + (own == fold and ndcg:get(row, 1) or 0)
    end
    grower:begin(1, sample.rng)
    grower:take(block, means, targets, draws, fold, fold + 1)
    repeat
      report_progress(sample.progress, "boosting trees", #grown // count, not folds and settings.rounds or nil)
      grower:add()
    until grower:split()
    grower:score(scores[fold])
    grown[#grown + 1] = grower:tree()
    return sum
  end

  for round = 0, folds and settings.rounds or settings.rounds - 1 do
    local before, ndcg = {}, 0
    for fold = 1, count do
      scores[fold] = scores[fold] or gains * 0
      before[fold], ndcg = folds and scores[fold]:copy(), ndcg + grow(fold)
    end
    if not folds then
      best.rounds = round + 1
    elseif ndcg > best.ndcg and round > 0 then
      best = { ndcg = ndcg, rounds = round, scores = before }
    elseif round - best.rounds >= settings.patience then
      break
    end
  end
  local held = folds and {}
  for item, fold in ipairs(numbers) do
    held[item] = fold > 0 and best.scores[fold]:get(item, 1) or 0
  end
  local step = trees.step { columns = select(2, sample.x:shape()), reads_raw = reads_raw, bins = fitted.bytes,
    trees = table.concat(grown, "", 1, best.rounds * count), link = "identity", offset = matrix.zeros(1, 1),
    scale = 1 / count }
  return { step = step, rounds = best.rounds, held = held }
end

local VALIDATORS = check.merge(validators, { rounds = check.default(check.count, USUAL_ROUNDS) })

lambdamart.new = base.define("lambdamart", VALIDATORS, function(task, given)
  if not (task.whole and task.whole.loss.parts.ranks_to) then
    check.fail("pacile.learner.lambdamart needs rows of items, under the ndcg or the choice loss")
  end
  local sample = samples.of(task, given)
  local settings = check.merge(lambdamart.defaults(sample), given) --[[@as pacile.Boosting]]
  return {
    steps = { lambdamart.boost(sample, settings).step },
    head = { weights = matrix.identity(1) },
    report = { rounds = settings.rounds, leaves = settings.leaves, rate = settings.rate },
  }
end, { picks_columns = true, smaller = "lower rounds, leaves or bins" })

return lambdamart
