-- The default for thousands of classes or labels, where a blend would take too long. It keeps the embedded answers
-- sparse, and picks a feature map and a penalty on some rows that it sets aside and then adds back.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local collecting_garbage = require "pacile.support.collecting_garbage"
local core = require "pacile.core"
local discriminants = require "pacile.learner.many_outputs.discriminants"
local folds = require "pacile.data.folds"
local groups = require "pacile.data.groups"
local head = require "pacile.model.head"
local landmarks = require "pacile.features.landmarks"
local moments = require "pacile.learner.ridge.moments"
local plan = require "pacile.learner.plan"
local report_progress = require "pacile.support.progress"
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

---@class pacile.OutputTrial
---@field map { steps: pacile.Step[], kernel: string, scaling: string, gamma?: number }
---@field total pacile.Moments
---@field features pacile.Matrix of the rows set aside, as are the losses
---@field steps pacile.Step[] from those to the estimates
---@field losses pacile.Matrix
---@field solve string the name of a discriminant
---@field lambda number
---@field sharpness number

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
---@return { steps: pacile.Step[], kernel: string, scaling: string, gamma?: number }[]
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

---@param task pacile.Task
---@param columns pacile.SupportedColumns
---@param settings { kernel: string, seed: integer, progress?: pacile.ProgressFunction }
---@return pacile.Fit
function many_outputs.fit(task, columns, settings)
  settings = check.merge(settings, { progress = collecting_garbage(settings.progress) })
  local coordinates, rows = many_outputs.sparse_coordinates(task), task.x:shape()
  local fold = folds.list(validation({ rows = rows, groups = task.data.groups, time = task.data.time },
    { count = 1, share = math.min(MOST_SET_ASIDE / rows, 1 / 8) }, core.rng.new(settings.seed)))[1]
  local kept, aside = fold.train, fold.test
  local is_classes, scored = task.loss.output == "class", batch.slice(aside, 1, math.min(#aside, MOST_SET_ASIDE))
  local y = task.y:select_rows(scored)
  local source = { x = task.x, targets = coordinates.targets, progress = settings.progress }
  local best ---@type pacile.OutputTrial
  local function try(map, total, features, lambda, solve, sharpness)
    report_progress(settings.progress, "choosing the model", 0)
    local last_steps = discriminants[solve](total, lambda, sharpness)
    local losses = batch.in_blocks(#scored, head.width(coordinates, task.loss), function(first, last)
      local estimates = steps.apply(last_steps, batch.slice(features, first, last))
      return head.losses(task.loss, coordinates, estimates, batch.slice(y, first, last))
    end, settings.progress)
    if not best or losses:mean() < best.losses:mean() then
      best = { map = map, total = total, features = features, lambda = lambda, solve = solve, sharpness = sharpness,
        losses = losses, steps = last_steps }
    end
  end
  for _, map in ipairs(feature_maps(task, columns, settings)) do
    local total = moments.add_features(nil, map.steps, source, kept)
    local features = steps.apply(map.steps, task.x:select_rows(scored))
    for _, lambda in ipairs(LAMBDAS) do
      try(map, total, features, lambda, is_classes and "classes" or "labels", 1)
    end
  end
  for _, variant in ipairs(is_classes and {} or VARIANTS) do
    try(best.map, best.total, best.features, best.lambda, variant[1], variant[2])
  end
  local map = best.map
  local few = math.min(#scored, math.max(200, SCORED_CELLS // head.width(coordinates, task.loss)))
  local total = moments.add_features(best.total, map.steps, source, aside)
  local outputs, passing = select(2, coordinates.targets:shape()), {}
  for output = 1, outputs do
    passing[output] = { [output] = 1 }
  end
  local report = { kernel = map.kernel, gamma = map.gamma, scaling = map.scaling, lambda = best.lambda,
    sharpness = best.sharpness }
  local planned = { method = "discriminant", features = map.steps, solve = best.solve }
  return {
    steps = steps.chain(map.steps, discriminants[best.solve](total, best.lambda, best.sharpness)),
    head = head.new({ weights = matrix.sparse(passing, outputs) }, coordinates),
    held_out = {
      losses = groups.means(best.losses, batch.select(task.data.groups, scored)),
      scores = head.expand(coordinates, steps.apply(best.steps, batch.slice(best.features, 1, few))),
      y = batch.slice(y, 1, few),
    },
    report = report,
    plan = plan.of { { plan = planned, name = map.kernel, report = report } },
  }
end

return many_outputs
