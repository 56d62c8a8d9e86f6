-- Another model's outputs, in place of a learner: makes the model that passes them on. Rows are set aside only for
-- what must be fixed before measuring.
local base = require "pacile.learner.base"
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local copies = require "pacile.data.copies"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local fingerprint = require "pacile.model.fingerprint"
local goal = require "pacile.certify.goal"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local model = require "pacile.model"
local protocol = require "pacile.loss.protocol"
local refit = require "pacile.learner.stream"
local reservoir = require "pacile.data.reservoir"
local schemas = require "pacile.data.schema"
local scorers = require "pacile.model.scorers"
local store = require "pacile.loss.store"
local training_rows = require "pacile.certify.training"

local given = {}

local UNSEEN = "the model never saw these rows: they played no part in training, tuning or choosing it"

-- The share and the most units that are set aside: for a goal's thresholds, and for a setting of the loss alone.
local FOR_THRESHOLDS, FOR_LOSS = { 0.3, 20000 }, { 0.1, 2000 }
local SAMPLE_BUDGET_SHARE = 0.2

---A model that passes on the outputs of some columns, or of the user's own predictor.
---@param schema pacile.Schema
---@param loss pacile.Loss
---@param y any some answers
---@param predictor? table
---@param raw? pacile.Raw the rows of those answers
---@return pacile.Model
function given.model(schema, loss, y, predictor, raw)
  return model.new { schema = schema, fill = core.matrix.zeros(1, layout.x_columns(schema)), steps = {},
    head = predictor and { kind = "given", predictor = predictor } or scorers.passing_on(schema), loss = loss,
    loss_record = store.describe(loss, y, raw), report = {} }
end

---The schema with only the columns that a rule reads. The others served to find groups, time and copies.
---@param schema pacile.Schema
---@return pacile.Schema
local function narrowed(schema)
  local inner = inputs.of(schema).inner
  if inner then
    return check.merge(schema, { [inner] = narrowed(schema[inner]) })
  end
  local own, is_read = check.merge(schema), layout.positions(schema.given.predicted or {})
  is_read = check.merge(is_read, layout.positions(schema.given.score or {}), layout.positions { schema.by })
  own.names, own.categories, own.ignored = {}, {}, check.merge(schema.ignored or {})
  own.texts, own.text_places, own.dates, own.label_side = nil, nil, nil, nil
  for _, source in ipairs(layout.sources(schema)) do
    table.insert(is_read[source.name] and own.names or own.ignored, source.name)
    own.categories[#own.categories + 1] = is_read[source.name] and source.categories
      and check.merge(source.categories, { column = #own.names }) or nil
  end
  own.width = #own.names
  return own
end

---All the rows if they are in memory, and otherwise one that shows their kind.
---@param rows pacile.Batches
---@return pacile.Data
local function example_of(rows)
  if rows.whole then
    return rows.whole.data
  end
  local kind = inputs.of(rows.schema)
  if kind.example then
    local entry, answer = kind.example(rows.schema)
    return dataset.wrap { schema = rows.schema, x = core.matrix.zeros(1, 0), inputs = { [kind.name] = { { entry } } },
      y = { answer } }
  end
  local schema = narrowed(rows.schema)
  return dataset.wrap { schema = schema, x = core.matrix.zeros(1, layout.x_columns(schema)),
    y = core.matrix.zeros(1, schema.outputs) + 1 }
end

---@param data pacile.Data
---@param job pacile.StreamJob
---@return pacile.Loss
local function loss_for(data, job)
  return job.loss_for and job.loss_for(data) or job.settings.loss or catalog.default(data)
end

---@param rows pacile.Batches
---@param job pacile.StreamJob
---@param unit pacile.UnitKind
---@return number[]? limit
local function set_aside_for(rows, job, unit)
  local goals, loss = job.settings.goal, protocol.of(loss_for(example_of(rows), job))
  return goals and not goal.needs_no_calibration(goals, loss, rows.schema, unit) and FOR_THRESHOLDS
    or loss.adapt and FOR_LOSS or nil
end

---@param rows pacile.Batches
---@param job pacile.StreamJob
---@return pacile.Partitioned
function given.split(rows, job)
  local settings = job.settings
  if settings.method ~= "holdout" or settings.learner or settings.kernel ~= "auto" then
    check.fail("pacile.certify: nothing is learnt from given outputs, so they take no method, learner or kernel")
  end
  local most = settings.goal and not rows.whole and settings.sample_rows
  local sample = most
    and reservoir.new { share = 1.2 * most / rows.count, rows = most, bytes = SAMPLE_BUDGET_SHARE * rows.budget }
  local parted = copies.split(rows, settings, function(units, unit)
    local limit = set_aside_for(rows, job, unit)
    return limit and (settings.held_share and 1 - settings.held_share or math.min(limit[1], limit[2] / units)) or 0
  end, sample and function(own)
    sample:add(own, digest.draws(own.positions, rows.count))
  end or nil)
  local drawn = sample and sample:finish(rows) or rows.whole
  parted.sample = settings.goal and drawn and drawn.data
  return parted
end

---What hold-out has after learning.
---@param parted pacile.Partitioned
---@param job pacile.StreamJob
---@return pacile.Model in every process
---@return nil
---@return pacile.Prepared
---@return pacile.TrainingUse
function given.prepare(parted, job)
  local rows, settings, made = parted.rows, job.settings, nil
  local limit = set_aside_for(rows, job, parted.split.unit)
  local sample = limit and training_rows(parted, job).sample or parted.sample
  local prepared = job.comm:broadcast(function()
    local narrow = protocol.of(loss_for(example_of(rows), job)).reads_rows and check.merge or narrowed
    local data = sample and schemas.align(narrow(rows.schema), sample) or example_of(rows)
    local task = base.task(sample and data or data:select { 1 }, loss_for(data, job))
    local found = { assumptions = { UNSEEN } }
    made = given.model(narrow(dataset.schema(task.data)), task.loss_object, task.y, nil, task.raw)
    if settings.goal then
      local state = model.state(made)
      made, found.thresholds = goal.plan(state, goal.scores_on(state, task.data), task.y, settings, not limit)
      found.repeats = fingerprint.of(task.data).repeats
    end
    return found
  end)
  local used = { rows = 0, sample_rows = sample and sample:size() or 0, learnt_rows = 0 }
  return refit.share(made, job), nil, prepared, used
end

return given
