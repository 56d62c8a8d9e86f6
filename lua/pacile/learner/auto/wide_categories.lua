-- A category with many values has too few rows of each for an indicator to be learnt from. The default replaces it by
-- each value's means of the targets and of residuals, shrunk toward zero. A training row gets means from other folds
-- only, so its own answer is never among its features.
local check = require "pacile.support.check"
local core = require "pacile.core"
local defaults = require "pacile.learner.trees.defaults"
local fit_trees = require "pacile.learner.trees.fit"
local folds = require "pacile.data.folds"
local linear = require "pacile.features.linear"
local links = require "pacile.learner.links"
local quantiles = require "pacile.features.quantiles"
local quantities = require "pacile.learner.auto.quantities"
local report_progress = require "pacile.support.progress"
local samples = require "pacile.learner.sample"
local steps = require "pacile.features.steps"
local supported_columns = require "pacile.learner.supported_columns"

local matrix = core.matrix

-- A category is wide with more values than this, or than its share of all the indicators.
local MOST_VALUES, MOST_INDICATORS, LEAST_SHARE = 64, 1000, 8
-- Common values keep their indicators too, since trees can find interactions that a mean hides.
local FEWEST_COMMON_ROWS, MOST_COMMON_VALUES = 100, 255
-- Each output takes a column of means.
local MOST_OUTPUTS = 100
local FOLDS = 10
local PILOT = { rounds = 40, rate = 0.3, leaves = 12 }
-- A mean is shrunk as if it had this many more rows, all average.
local PRIOR_ROWS = { 0.5, 2, 8, 32, 128 }

---The supported columns of each wide category.
---@param selection pacile.Step
---@param runs table<integer, integer>
---@return integer[][]
---@return integer share of the indicators that a category may have
local function find(selection, runs)
  local all, wide = {}, {}
  for place, column in ipairs(selection.columns) do
    if runs[column] then
      all[#all + 1] = runs[column] ~= runs[selection.columns[place - 1]] and {} or nil
      table.insert(all[#all], column)
    end
  end
  local share = math.max(LEAST_SHARE, MOST_INDICATORS // math.max(1, #all))
  for _, columns in ipairs(all) do
    wide[#wide + 1] = #columns > math.min(MOST_VALUES, share) and columns or nil
  end
  return wide, share
end

---@param indicators pacile.Matrix
---@param targets pacile.Matrix centred
---@return fun(prior_rows: number): pacile.Matrix a row of means for each value
local function means_of(indicators, targets)
  local sums, counts = matrix.product(indicators, targets, "a"), indicators:column_sums():row(1)
  return function(prior_rows)
    local factors = {}
    for value, count in ipairs(counts) do
      factors[value] = 1 / (count + prior_rows)
    end
    return matrix.scale_rows(sums, matrix.column(factors))
  end
end

---The shrinkage that predicts the folds best.
---@param indicators pacile.Matrix
---@param targets pacile.Matrix centred
---@param list pacile.Fold[]
---@param progress? pacile.ProgressFunction
---@return number? prior_rows nil unless it beats the overall mean by a standard error
local function choose_shrinkage(indicators, targets, list, progress)
  local gains, variances = {}, {}
  for done, fold in ipairs(list) do
    report_progress(progress, "averaging categories", done - 1, #list)
    local means = means_of(indicators:select_rows(fold.train), targets:select_rows(fold.train))
    local held, truth = indicators:select_rows(fold.test), targets:select_rows(fold.test)
    for index, prior_rows in ipairs(PRIOR_ROWS) do
      local estimates = held * means(prior_rows)
      local by_row = matrix.multiply_cells(truth * 2 - estimates, estimates):row_sums()
      gains[index], variances[index] = (gains[index] or 0) + by_row:sum(), (variances[index] or 0) + by_row:dot(by_row)
    end
  end
  local best, most = nil, 0
  for index, gain in ipairs(gains) do
    if gain > math.max(most, math.sqrt(variances[index])) then
      best, most = PRIOR_ROWS[index], gain
    end
  end
  return best
end

---Each row's means from its fold's training rows. With time, the earliest rows are in no fold, and get zeros.
---@param indicators pacile.Matrix
---@param targets pacile.Matrix centred
---@param list pacile.Fold[]
---@param prior_rows number
---@return pacile.Matrix
local function out_of_fold(indicators, targets, list, prior_rows)
  local parts, places, stacked = { matrix.zeros(1, select(2, targets:shape())) }, {}, 1
  for row = 1, targets:shape() do
    places[row] = 1
  end
  for _, fold in ipairs(list) do
    local means = means_of(indicators:select_rows(fold.train), targets:select_rows(fold.train))(prior_rows)
    parts[#parts + 1] = indicators:select_rows(fold.test) * means
    for _, row in ipairs(fold.test) do
      stacked = stacked + 1
      places[row] = stacked
    end
  end
  return matrix.stack(parts):select_rows(places)
end

---@param sample pacile.Sample
---@return pacile.Matrix of size 1. Of two classes, one is enough
local function centred_targets(sample)
  local targets = sample.task.loss.continuous and quantities.winsorized(sample.targets) or sample.targets
  local is_pair = select(2, targets:shape()) == 2 and links.for_indicators(targets) == "softmax"
  targets = (is_pair and targets:select_columns { 1 } or targets):to_dense()
  local mean, spread = core.features.summarize(targets)
  return core.features.rescale(targets, mean, mean * 0 + (spread:max() > 0 and spread:max() or 1))
end

---What a few trees leave unexplained. Its means show a category's own effect even beside far stronger features.
---@param sample pacile.Sample without the wide categories
---@param targets pacile.Matrix
---@return pacile.Matrix
local function residuals(sample, targets)
  local usual = defaults(sample.rows, select(2, targets:shape()), quantiles.typical_cells(sample.x))
  local settings = check.merge(usual, PILOT)
  sample.targets, settings.patience = targets, nil
  return targets - steps.apply(fit_trees.boosted(sample, settings).steps, sample.x, sample.raw)
end

---The step that selects all but the rare values of wide categories, and the runs of what it gives.
---@param sample pacile.Sample
---@param selection pacile.Step
---@param wide integer[][]
---@param share integer
---@return pacile.Step
---@return table<integer, integer>
local function kept_columns(sample, selection, wide, share)
  local fewest = math.max(FEWEST_COMMON_ROWS, sample.rows / math.min(MOST_COMMON_VALUES, share))
  local counts, is_rare, kept, runs = sample.x:column_sums():row(1), {}, {}, {}
  for _, column in ipairs(steps.chain(table.unpack(wide))) do
    is_rare[column] = counts[column] < fewest
  end
  for _, column in ipairs(selection.columns) do
    if not is_rare[column] then
      kept[#kept + 1], runs[#kept + 1] = column, sample.runs[column]
    end
  end
  local sparse = supported_columns.suit_sparse(sample.x:select_columns(kept))
  return { kind = "select", columns = kept, sparse = sparse }, runs
end

---The steps that give the kept columns, and then the means.
---@param task pacile.Task
---@param kept pacile.Step
---@param lookups pacile.Step[][]
---@return pacile.Step[]
local function leading_steps(task, kept, lookups)
  return {
    lookups[1] and { kind = "joined", branches = steps.chain({ { kept } }, lookups) } or kept,
    { kind = "restart", columns = task.fill and kept.columns[1] and kept.columns or nil },
  }
end

---@param task pacile.Task with no feature steps
---@param columns pacile.SupportedColumns
---@param settings { seed: integer, progress?: pacile.ProgressFunction }
---@return pacile.Task? narrowed nil if there is no wide category
---@return pacile.Step[]? leading from the task's rows to those of `narrowed`
return function(task, columns, settings)
  local wide, share = find(columns.selection, samples.category_runs(task))
  local sample = wide[1] and samples.of(task, settings)
  if not sample or select(2, sample.targets:shape()) > MOST_OUTPUTS then
    return nil
  end
  local kept, kept_runs = kept_columns(sample, columns.selection, wide, share)
  local function narrow(means)
    local x = matrix.join { (steps.apply({ kept }, task.x)), table.unpack(means) }
    local raw_x = task.fill and matrix.join { (steps.apply({ kept }, task.raw.x)), table.unpack(means) } or x
    return check.merge(task, { x = x, raw = check.merge(task.raw, { x = raw_x }), runs = kept_runs })
  end
  local list = folds.list(folds.partition(sample, { count = FOLDS }, sample.rng))
  local averaged, lookups, means = { centred_targets(sample) }, {}, {}
  averaged[2] = kept.columns[1] and residuals(samples.of(narrow {}, settings), averaged[1])
  for _, own in ipairs(wide) do
    local indicators, weights = task.x:select_columns(own):to_sparse(), {}
    for _, values in ipairs(averaged) do
      local prior_rows = choose_shrinkage(indicators, values, list, sample.progress)
      if prior_rows then
        weights[#weights + 1] = matrix.stack { means_of(indicators, values)(prior_rows), values:column_sums() * 0 }
        means[#means + 1] = out_of_fold(indicators, values, list, prior_rows)
      end
    end
    lookups[#lookups + 1] = weights[1]
      and { { kind = "select", columns = own, sparse = true }, linear.exact(matrix.join(weights), "squared") }
  end
  return narrow(means), leading_steps(task, kept, lookups)
end
