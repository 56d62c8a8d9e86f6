-- A predictor that exists, in place of a learner: a model on fresh rows, or another model's outputs, for which it makes
-- the model that passes them on. Rows are set aside only for what must be fixed before measuring.
local base = require "pacile.learner.base"
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local copies = require "pacile.data.copies"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local fingerprint = require "pacile.model.fingerprint"
local fresh = require "pacile.certify.fresh"
local goal = require "pacile.certify.goal"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local refit = require "pacile.learner.stream"
local reservoir = require "pacile.data.reservoir"
local schemas = require "pacile.data.schema"
local scorers = require "pacile.model.scorers"
local spooled = require "pacile.certify.stream.spooled"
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
---@return pacile.LossDefinition
local function loss_of(rows, job)
  return protocol.of(job.state and job.state.loss or loss_for(example_of(rows), job))
end

---Whether a goal's thresholds are taken from the rows that test them.
---@param rows pacile.Batches
---@param job pacile.StreamJob
---@param unit pacile.UnitKind
---@return boolean
local function is_chosen(rows, job, unit)
  return job.settings.goal ~= nil and (not job.state or job.state.head.kind == "given")
    and goal.needs_no_calibration(job.settings.goal, loss_of(rows, job), (job.state or rows).schema, unit)
end

---@param rows pacile.Batches
---@param job pacile.StreamJob
---@param unit pacile.UnitKind
---@return number[]? limit
local function set_aside_for(rows, job, unit)
  if job.settings.goal and not is_chosen(rows, job, unit) then
    return not (job.state and goal.held_out_scores(job.state)) and FOR_THRESHOLDS or nil
  end
  return not job.state and loss_of(rows, job).adapt and FOR_LOSS or nil
end

---@param rows pacile.Batches
---@param job pacile.StreamJob
---@return fun(data: pacile.Data): pacile.Data puts rows in the columns that are measured
local function aligner(rows, job)
  local schema = not job.state and (loss_of(rows, job).reads_rows and rows.schema or narrowed(rows.schema))
  return function(data)
    return schema and schemas.align(schema, data) or (predict.examples(job.state, data))
  end
end

---@class pacile.GivenRows: pacile.Partitioned
---@field measured pacile.Batches the rows, in only the columns that are measured if it is a rule
---@field sample? pacile.Data for a goal or a decoder: all those rows, or in the leading process a sample

---@param rows pacile.Batches
---@param job pacile.StreamJob
---@return pacile.GivenRows
function given.split(rows, job)
  local settings, align = job.settings, aligner(rows, job)
  if settings.method ~= "holdout" or settings.learner or settings.kernel ~= "auto" then
    check.fail("pacile.certify: nothing is learnt from given outputs, so they take no method, learner or kernel")
  end
  local is_rule, most = (job.state or rows).schema.given, settings.sample_rows
  -- A decoder that reads the rows is known again by what it does on some of them.
  local needs_sample = settings.goal or not job.state and loss_of(rows, job).reads_rows
  local sample = is_rule and needs_sample and not rows.whole
    and reservoir.new { share = 1.2 * most / rows.count, rows = most, bytes = SAMPLE_BUDGET_SHARE * rows.budget }
  local compare, conclude = fresh.comparer("model:certify", { job.state }, settings, rows, function(batch)
    return align(batch.data)
  end)
  local measured, keep = rows, nil
  ---@cast rows pacile.StreamedRows
  if is_rule and rows.are_files then
    keep, measured = spooled(rows)
  end
  local parted = copies.split(rows, settings, function(units, unit)
    local limit = set_aside_for(rows, job, unit)
    return limit and (settings.held_share and 1 - settings.held_share or math.min(limit[1], limit[2] / units)) or 0
  end, function(batch)
    local own = { data = align(batch.data), positions = batch.positions }
    compare { own.data }
    if rows.whole then
      measured = check.merge(rows, { whole = own })
    elseif keep then
      keep(own)
    end
    if sample then
      sample:add(batch, digest.draws(batch.positions, rows.count))
    end
  end) --[[@as pacile.GivenRows]]
  local drawn = sample and sample:finish(rows) or rows.whole
  parted.measured, parted.sample = measured, needs_sample and drawn and drawn.data or nil
  parted.learnt = conclude(parted.originals ~= nil)
  return parted
end

---@param parted pacile.GivenRows
---@param job pacile.StreamJob
---@param sample? pacile.Data
---@return pacile.Model
---@return pacile.Data? sample in its columns
local function model_for(parted, job, sample)
  local data = sample and aligner(parted.rows, job)(sample)
  if job.state then
    return model.new(job.state), data
  end
  data = data or aligner(parted.rows, job)(example_of(parted.rows))
  local task = base.task(sample and data or data:select { 1 }, loss_for(data, job))
  return given.model(dataset.schema(task.data), task.loss_object, task.y, nil, task.raw), task.data
end

---What hold-out has after learning.
---@param parted pacile.GivenRows
---@param job pacile.StreamJob
---@return pacile.Model in every process
---@return nil
---@return pacile.Prepared
---@return pacile.TrainingUse
function given.prepare(parted, job)
  local rows, settings, unit, made = parted.rows, job.settings, parted.split.unit, nil
  local is_set_aside = set_aside_for(rows, job, unit)
  local sample = is_set_aside and training_rows(parted, job).sample or parted.sample
  local prepared = job.comm:broadcast(function()
    local found = { assumptions = { job.state and fresh.UNSEEN or UNSEEN } }
    local data
    made, data = model_for(parted, job, sample)
    local state, chosen = model.state(made), is_chosen(rows, job, unit)
    if settings.goal then
      local scored = (is_set_aside or chosen) and goal.scores_on(state, data --[[@as pacile.Data]])
        or goal.held_out_scores(state) --[[@as pacile.Scored]]
      made, found.thresholds = goal.plan(state, scored, scored.y, settings, chosen)
      found.repeats = data and fingerprint.of(data).repeats
    elseif state.rule then
      found.thresholds = goal.plan_of(state)
    end
    return found
  end)
  local used = { rows = 0, sample_rows = sample and sample:size() or 0, learnt_rows = 0 }
  return refit.share(made, job), nil, prepared, used
end

return given
