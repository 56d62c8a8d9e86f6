-- pacile.certify: splits the rows by their unit, and hands them to a method. They may be in memory, or a stream.
local base = require "pacile.learner.base"
local batches = require "pacile.data.batches"
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local copies = require "pacile.data.copies"
local dataset = require "pacile.data.dataset"
local given_outputs = require "pacile.certify.given"
local goal = require "pacile.certify.goal"
local independent = require "pacile.certify.independent"
local inputs = require "pacile.data.inputs"
local measure = require "pacile.certify.measure"
local memory = require "pacile.support.memory"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local signs = require "pacile.data.signs"
local stream = require "pacile.certify.stream"
local subgroups = require "pacile.data.subgroups"
local units = require "pacile.data.units"

---@class pacile.Method
---@field validators table<string, pacile.Validator> its own settings
---@field takes_any_rows? boolean streams, time and copies too. Otherwise it gets independent units in memory
---@field training_share fun(units: integer, settings: pacile.CertifyOptions, labels: integer): number
---@field certify fun(parted: pacile.Partitioned, job: pacile.StreamJob): any, pacile.Certificate, pacile.TrainingUse?

---To add a method, write its module and list it here.
---@type table<string, pacile.Method>
local METHODS = {
  holdout = require "pacile.certify.holdout",
  pac_bayes = require "pacile.certify.pac_bayes",
  progressive = require "pacile.certify.progressive",
}

local SHARED = check.merge(measure.validators, stream.validators, {
  loss = protocol.validator,
  seed = check.seed,
  method = check.one_of(table.unpack(check.sorted_keys(METHODS))),
  kernel = check.default(check.one_of("auto", "linear", "rbf"), "auto"),
})

local VALIDATORS = SHARED
for _, method in next, METHODS do
  VALIDATORS = check.merge(VALIDATORS, method.validators)
end

local certify = { methods = METHODS }

---@class pacile.CertifyOptions: pacile.UnitOptions, pacile.StreamOptions
---@field loss? pacile.Loss by default `multiclass`, `absolute`, `hamming` or `token`, by the answers
---@field delta? number the chance that the bound is wrong, 0.05 by default
---@field seed? integer fixes the split and all sampling; 1 by default
---@field method? "holdout"|"pac_bayes"|"progressive" "holdout" by default
---@field kernel? "auto"|"linear"|"rbf" "linear" or "rbf" allows only a ridge regression with that kernel
---@field per_label? boolean also bound each label's error rate. The main bound gets δ/2, and the labels share the rest
---@field held_share? number the share of rows to measure on; not for "pac_bayes"
---@field learner? pacile.Learner|table anything with `fit(data)`; `learner.auto` by default. Not for "pac_bayes"
---@field model_size? number the most megabytes that the saved model may take, for "holdout" with no `learner`
---For "holdout": `coverage`, or `error`, or any of `recall`, `precision` and `false_positive_rate`.
---@field goal? table<string, number>
---@field positive? string|number the class that a threshold is for; the rarest by default
---@field stages? integer the number of models, for "progressive"; 10 by default
---@field prior_share? number the share of rows that the prior learns from; 0.5 by default. It implies "pac_bayes"
---@field progress? pacile.ProgressFunction is told how far the work has come

---Checks the options, and fills in the defaults.
---@param options any
---@param is_stream? boolean even if they do not ask for one
---@return table
function certify.settings(options, is_stream)
  local settings, given = check.settings("pacile.certify", options, VALIDATORS), check.merge(options or {})
  settings.method = settings.method or given.prior_share and "pac_bayes" or "holdout"
  for _, name in ipairs(check.sorted_keys(given)) do
    if not SHARED[name] and not METHODS[settings.method].validators[name] then
      check.fail('pacile.certify: %s does not go with method = "%s"', name, settings.method)
    end
  end
  if given.learner and (given.kernel or given.model_size) then
    check.fail("pacile.certify: %s does not go with learner, which makes that choice itself",
      given.kernel and "kernel" or "model_size")
  end
  goal.check_settings(settings)
  stream.check_settings(settings, given, is_stream)
  if settings.stream and not METHODS[settings.method].takes_any_rows then
    check.fail('pacile.certify: method = "%s" needs the rows in memory; a stream is certified by hold-out',
      settings.method)
  end
  return settings
end

---The labels that the loss is a mean over, as far as that is known before any row is.
---@param schema pacile.Schema
---@param job pacile.StreamJob
---@return integer
local function labels_of(schema, job)
  local loss = job.settings.loss
  local name = loss and loss.name or job.loss_name or not (job.settings.learner or schema.quantities) and "hamming"
  return name == "hamming" and schema.outputs or 1
end

---A model that is to be certified again, with the subgroups of these rows.
---@param given pacile.Model
---@param schema pacile.Schema
---@param settings table
---@return pacile.ModelState
local function with_subgroups(given, schema, settings)
  local state = model.parts(given) --[[@as pacile.ModelState]]
  -- An earlier certificate may have a say in how ties fall.
  state.certificate = nil
  if schema.by and schema.by ~= state.schema.by then
    if state.rule and state.rule.thresholds and not settings.goal then
      check.fail("model:certify: the model's thresholds are for other subgroups, so by needs a goal")
    end
    state.schema, state.rule = check.merge(state.schema, { by = schema.by }), not settings.goal and state.rule or nil
  end
  return state
end

---@param rows pacile.Batches
---@param job pacile.StreamJob
---@return any predictor
---@return pacile.Certificate
---@return pacile.TrainingUse?
local function run(rows, job)
  local settings, method = job.settings, METHODS[job.settings.method]
  local function training_share(count)
    return method.training_share(count, settings, labels_of(rows.schema, job))
  end
  if rows.schema.by and not method.takes_any_rows then
    check.fail('pacile.certify: method = "%s" does not go with by; use hold-out', settings.method)
  end
  rows = method.takes_any_rows and rows or independent.named_rows(rows)
  job.state = job.model and with_subgroups(job.model, rows.schema, settings)
  subgroups.names((job.state or rows).schema)
  local parted = (job.state or rows.schema.given) and given_outputs.split(rows, job)
    or copies.split(rows, settings, training_share)
  if method.takes_any_rows then
    return method.certify(parted, job)
  elseif parted.split.unit == "period" then
    check.fail('pacile.certify: method = "%s" needs independent rows, and these are in order of time; use hold-out, or '
      .. "read them with time = false if their order does not matter", settings.method)
  end
  return method.certify(parted.likeness and copies.one_of_each(parted, settings.seed, training_share) or parted, job)
end

---@param data pacile.Data
---@param settings table
---@return pacile.LossDefinition? loss unless only a user's own learner knows it
local function loss_of(data, settings)
  return (settings.loss or not settings.learner) and protocol.of(settings.loss or catalog.default(data))
    or base.loss_of(settings.learner, data)
end

---Checks the answers before the split, so that an error names the row as the user knows it.
---@param data any
---@param settings table
---@return pacile.Data
local function checked(data, settings)
  local all = dataset.check(data, "the data")
  local takes_either_storage = METHODS[settings.method].takes_any_rows
    and (not settings.learner or base.picks_columns(settings.learner))
  all = units.as_set(takes_either_storage and dataset.compacted(all) or all, settings)
  local loss = loss_of(all, settings)
  if loss then
    all = signs.for_loss(all, loss)
    loss.check(all.y)
    -- A loss that has yet to see the answers is checked once it has.
    if settings.goal and not loss.adapt then
      goal.check(settings, loss, dataset.schema(base.on_levels(all, loss)))
    end
  end
  return all
end

---What the command adds to a job.
---@class pacile.StreamExtras
---@field comm? pacile.Communicator
---@field model? pacile.Model to certify, in place of learning one
---@field warn? fun(warnings: string[]) is told what the reader left out or decided
---@field held_bytes? number that rows in memory take of the cap
---@field loss_name? string
---@field loss_for? fun(sample: pacile.Data): pacile.Loss

---@param data any
---@param settings table from `certify.settings`
---@param extras? pacile.StreamExtras
---@return any predictor
---@return pacile.Certificate|string certificate or the problem
function certify.run(data, settings, extras)
  local state = extras and extras.model and model.state(extras.model)
  if not settings.stream then
    local held, budget = extras and extras.held_bytes or 0, math.huge
    if settings.memory then
      budget = math.max(1, memory.heap_budget(settings.memory) - held)
      settings = check.merge(settings,
        { progress = memory.reporting(memory.watch(settings.memory, held), settings.progress) })
    end
    local rows = batches.of(state and units.as_set(data, settings) or checked(data, settings), settings.progress)
    local predictor, issued = run(rows, { settings = settings, comm = rows.comm, budget = budget,
      progress = settings.progress, model = extras and extras.model } --[[@as any]])
    return predictor, issued
  end
  return stream.run(data, settings, extras, function(rows, job)
    local loss
    function rows.loss_of(batch)
      loss = loss or job.loss_for and protocol.of(job.loss_for(batch)) or loss_of(batch, settings)
      -- The rows of a rule are read apart from it, so their classes are not yet its own.
      return not (state and state.schema.given) and loss or nil
    end
    rows.takes_new_classes = state and protocol.of(state.loss).with_unseen
    local predictor, issued, used = run(rows, job)
    local parts, report = model.parts(predictor), stream.report(rows, used --[[@as pacile.TrainingUse]])
    parts.report = state and parts.report or check.merge(parts.report, report)
    if job.warn then
      job.warn(report.warnings or {})
    end
    return model.new(parts), issued
  end)
end

---@param data any
---@return boolean
local function is_streamed(data)
  return type(data) == "string" or type(data) == "function"
    or type(data) == "table" and type(rawget(data, 1)) == "string"
end

---Learns a predictor, and bounds its expected loss on new data. Files and batches are streamed. Rows that can't be
---read give nil and a message.
---@param data pacile.Data|string|string[]|fun(): function
---@param options? pacile.CertifyOptions
---@return pacile.Model? model
---@return pacile.Certificate|string certificate
function certify.certify(data, options)
  return certify.run(data, certify.settings(options, is_streamed(data)))
end

local MODEL_VALIDATORS = check.merge(measure.validators, goal.validators, stream.validators)

---The settings for certifying a model again.
---@param given pacile.Model
---@param options any
---@param is_stream? boolean
---@return table
function certify.model_settings(given, options, is_stream)
  check.settings("model:certify", options, MODEL_VALIDATORS)
  return certify.settings(check.merge(options or {}, { loss = model.state(given).loss }), is_stream)
end

---The options that read fresh rows for a model. A rule's other columns are read too, to find groups, time and copies.
---@param given pacile.Model
---@return pacile.ReadOptions
function certify.read_options(given)
  local schema = model.state(given).schema
  local own = schema.given
  if not own or inputs.of(schema).inner or schema.sequences then
    return { like = given }
  end
  local answers = own.row_loss and {} or schema.tags and { tags = schema.tags }
    or schema.target and { target = schema.target, categorical = { schema.target, (own.predicted or {})[1] } }
    or { [schema.quantities and "quantity" or "labels"] = schema.labels }
  return check.merge(schema.cell_options or {}, own, answers,
    { by = schema.by, groups = schema.groups, time = schema.time })
end

---Fresh rows in memory, as `certify.run` takes them.
---@param given pacile.Model
---@param data any
---@return pacile.Data
function certify.rows_for(given, data)
  local state, own = model.state(given), dataset.check(data, "the data")
  local by = dataset.schema(own).by
  return state.schema.given and own
    or (predict.examples(check.merge(state, { schema = check.merge(state.schema, { by = by }) }), own))
end

---@class pacile.FreshOptions: pacile.UnitOptions, pacile.StreamOptions
---@field delta? number the chance that the bound is wrong; 0.05 by default
---@field per_label? boolean as in `certify`
---@field goal? table<string, number> a goal for a new rule. Without it, a rule that the model has is tested again
---@field positive? string|number as in `certify`
---@field progress? pacile.ProgressFunction is told how far the work has come

---Certifies `predict` on rows that played no part in making or choosing the model. The second result is a copy of the
---model that carries the certificate. Files and batches are streamed, as by `certify`.
---@param given pacile.Model
---@param data pacile.Data|string|string[]|fun(): function
---@param options? pacile.FreshOptions
---@return pacile.Certificate? certificate
---@return pacile.Model|string certified
function certify.of_model(given, data, options)
  local settings = certify.model_settings(given, options, is_streamed(data))
  if not is_streamed(data) then
    data = certify.rows_for(given, data)
  elseif type(data) ~= "function" then
    settings.read = check.merge(certify.read_options(given), settings.read or {})
  end
  local certified, issued = certify.run(data, settings, { model = given })
  return certified and issued --[[@as pacile.Certificate]], certified or issued --[[@as string]]
end

return certify
