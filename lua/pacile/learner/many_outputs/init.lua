-- The default for thousands of classes or labels, where a blend would take too long. It keeps the embedded answers
-- sparse, and picks a discriminant or a forest on some rows that it sets aside and then adds back.
local batch = require "pacile.math.batch"
local candidates = require "pacile.learner.auto.candidates"
local check = require "pacile.support.check"
local core = require "pacile.core"
local costs = require "pacile.learner.auto.costs"
local discriminants = require "pacile.learner.many_outputs.discriminants"
local folds = require "pacile.data.folds"
local groups = require "pacile.data.groups"
local head = require "pacile.model.head"
local inputs = require "pacile.data.inputs"
local landmarks = require "pacile.features.landmarks"
local moments = require "pacile.learner.ridge.moments"
local plan = require "pacile.learner.plan"
local report_progress = require "pacile.support.progress"
local samples = require "pacile.learner.sample"
local scalings = require "pacile.learner.auto.scalings"
local steps = require "pacile.features.steps"
local validation = require "pacile.learner.validation"

local matrix = core.matrix

local many_outputs = {}

local FEWEST_OUTPUTS, FEWEST_CELLS, SCORED_CELLS = 256, 1 << 21, 1 << 20
-- A blend takes about this much memory for each row and output. Under a cap, that sends fewer outputs here too.
local BLEND_CELL_BYTES, FEWEST_CAPPED_OUTPUTS = 150, 100
local MOST_SET_ASIDE, MOST_LINEAR_COLUMNS, LANDMARKS = 1000, 2500, 500
local LAMBDAS = { 1e-3, 0.3 }
-- What is tried on label sets, once the features and the penalty are chosen.
local VARIANTS = { { "ridge", 1 }, { "ridge", 2 }, { "labels", 0.4 } }

---@alias pacile.OutputMap { steps: pacile.Step[], kernel: string, scaling: string, gamma?: number }

---A fit without the rows that are set aside.
---@class pacile.OutputTrial
---@field estimate fun(first: integer, last: integer): pacile.Matrix for some of those rows
---@field losses pacile.Matrix on them
---@field on_all fun(): pacile.Member

---@param task pacile.Task
---@param memory? number megabytes
---@return boolean
function many_outputs.suits(task, memory)
  local loss = task.loss
  local outputs = loss.name == "multiclass" and loss.dimension
    or (loss.labelwise or loss.compact_coordinates or loss.name == "top_k") and select(2, task.y:shape()) or 0
  local cells = outputs * task.x:shape()
  return task.x:shape() > 1 and (outputs >= FEWEST_OUTPUTS and cells >= FEWEST_CELLS
    or outputs >= FEWEST_CAPPED_OUTPUTS and BLEND_CELL_BYTES * cells > 1e6 * (memory or math.huge))
end

---@param task pacile.Task
---@return pacile.Coordinates with sparse targets
function many_outputs.sparse_coordinates(task)
  if task.loss.output == "class" then
    local marks = {}
    for row, class in ipairs(task.y:column(1)) do
      marks[row] = { [class] = 1 }
    end
    return { targets = matrix.sparse(marks, task.loss.dimension) }
  end
  -- Labels are their own coordinates, so one row gives the rest.
  local is_plain = task.loss.labelwise
  local coordinates = head.compact_coordinates(task.loss, is_plain and batch.slice(task.y, 1, 1) or task.y)
  coordinates.targets = (is_plain and task.y or coordinates.targets):to_sparse()
  return coordinates
end

---Each scaling if the rows are narrow enough, and an RBF kernel at the width of the typical distance.
---@param task pacile.Task
---@param columns pacile.SupportedColumns
---@param settings { kernel: string, seed: integer }
---@return pacile.OutputMap[]
local function feature_maps(task, columns, settings)
  local maps, is_linear = {}, settings.kernel == "linear"
  local choices = scalings(task.x, columns, { clips = not is_linear, ranks = not is_linear })
  for _, choice in ipairs(choices) do
    if is_linear or settings.kernel == "auto" and #columns.selection.columns <= MOST_LINEAR_COLUMNS then
      maps[#maps + 1] = { steps = choice.steps, kernel = "linear", scaling = choice.name }
    end
  end
  if not is_linear then
    local choice = choices[2]
    local centers = steps.apply(choice.steps, batch.slice(task.x, 1, math.min(task.x:shape(), LANDMARKS)))
    local spread = centers:norm() ^ 2 / centers:shape()
    local gamma = spread > 0 and 0.5 / spread or 1
    local pipeline = steps.chain(choice.steps, { landmarks.at(centers, { name = "rbf", gamma = gamma }) })
    maps[#maps + 1] = { steps = pipeline, kernel = "rbf", scaling = choice.name, gamma = gamma }
  end
  return maps
end

---@param sample pacile.Sample
---@param y pacile.Matrix the answers of the rows set aside
---@param estimate fun(first: integer, last: integer): pacile.Matrix
---@return pacile.Matrix
local function losses_of(sample, y, estimate)
  local loss = sample.task.loss
  return batch.in_blocks(y:shape(), head.width(sample.coordinates, loss), function(first, last)
    return head.losses(loss, sample.coordinates, estimate(first, last), batch.slice(y, first, last))
  end, sample.progress)
end

---@param sample pacile.Sample
---@param maps pacile.OutputMap[]
---@param fold pacile.Fold
---@param scored integer[]
---@return pacile.OutputTrial
local function best_discriminant(sample, maps, fold, scored)
  local is_classes, y = sample.task.loss.output == "class", sample.task.y:select_rows(scored)
  ---@type table
  local best
  local function try(map, total, features, lambda, solve, sharpness)
    report_progress(sample.progress, "choosing the model", 0)
    local last_steps = discriminants[solve](total, lambda, sharpness)
    local function estimate(first, last)
      return (steps.apply(last_steps, batch.slice(features, first, last)))
    end
    local losses = losses_of(sample, y, estimate)
    if not best or losses:mean() < best.losses:mean() then
      best = { map = map, total = total, features = features, lambda = lambda, solve = solve, sharpness = sharpness,
        losses = losses, estimate = estimate }
    end
  end
  for _, map in ipairs(maps) do
    local total = moments.add_features(nil, map.steps, sample, fold.train)
    local features = steps.apply(map.steps, sample.x:select_rows(scored))
    for _, lambda in ipairs(LAMBDAS) do
      try(map, total, features, lambda, is_classes and "classes" or "labels", 1)
    end
  end
  for _, variant in ipairs(is_classes and {} or VARIANTS) do
    try(best.map, best.total, best.features, best.lambda, variant[1], variant[2])
  end
  local function on_all()
    local map = best.map
    local total = moments.add_features(best.total, map.steps, sample, fold.test)
    return {
      name = map.kernel,
      steps = steps.chain(map.steps, discriminants[best.solve](total, best.lambda, best.sharpness)),
      report = { kernel = map.kernel, gamma = map.gamma, scaling = map.scaling, lambda = best.lambda,
        sharpness = best.sharpness },
      plan = { method = "discriminant", features = map.steps, solve = best.solve },
    }
  end
  return { estimate = best.estimate, losses = best.losses, on_all = on_all }
end

---A forest, for classes that are no Gaussians, or whose wrong labels spoil the means.
---@param sample pacile.Sample
---@param columns pacile.SupportedColumns
---@param fold pacile.Fold
---@param scored integer[]
---@return pacile.OutputTrial? trial nil if it is beyond `model_size`
local function forest(sample, columns, fold, scored)
  local timeless = check.merge(sample, { time = false })
  local candidate, aside = candidates.forest(sample, columns, 1), samples.select(sample, scored)
  local early = candidate.fit(samples.select(timeless, fold.train), nil, false, false)
  local function estimate(first, last)
    return (steps.apply(early.steps, batch.slice(aside.x, first, last), inputs.slice(aside.raw, first, last)))
  end
  return costs.bytes(early.steps) <= sample.most_bytes and {
    estimate = estimate,
    losses = losses_of(sample, sample.task.y:select_rows(scored), estimate),
    on_all = function()
      return check.merge(candidate.fit(timeless, nil, true, true), { name = candidate.name })
    end,
  } or nil
end

---@param task pacile.Task
---@param columns pacile.SupportedColumns
---@param settings { kernel: string, seed: integer, progress?: pacile.ProgressFunction }
---@return pacile.Fit
function many_outputs.fit(task, columns, settings)
  local coordinates = many_outputs.sparse_coordinates(task)
  local sample = samples.of(task, settings, coordinates)
  local fold = folds.list(validation(sample, { count = 1, share = math.min(MOST_SET_ASIDE / sample.rows, 1 / 8) },
    sample.rng))[1]
  local scored = batch.slice(fold.test, 1, math.min(#fold.test, MOST_SET_ASIDE))
  local best = best_discriminant(sample, feature_maps(task, columns, settings), fold, scored)
  local rival = task.loss.output == "class" and settings.kernel == "auto" and forest(sample, columns, fold, scored)
  -- A forest is larger, and can't learn from the rest of a stream, so it must win by two standard errors.
  local gains = rival and best.losses - rival.losses
  best = gains and gains:sum() > 2 * gains:norm() and rival or best
  local few = math.min(#scored, math.max(200, SCORED_CELLS // head.width(coordinates, task.loss)))
  local member = best.on_all()
  local own = check.merge(member.report, { name = member.name, weight = 1 })
  return {
    steps = member.steps,
    head = head.new({ weights = samples.summing({ 1 }, (select(2, coordinates.targets:shape()))) }, coordinates),
    held_out = {
      losses = groups.means(best.losses, batch.select(task.data.groups, scored)),
      scores = head.expand(coordinates, best.estimate(1, few)),
      y = task.y:select_rows(batch.slice(scored, 1, few)),
    },
    report = check.merge(member.report, { members = { own } }),
    plan = plan.of { member },
  }
end

return many_outputs
