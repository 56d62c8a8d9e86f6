-- pacile.certify: splits the rows by their unit, and hands them to a method. They may be in memory, or a stream.
local base = require "pacile.learner.base"
local batches = require "pacile.data.batches"
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local copies = require "pacile.data.copies"
local dataset = require "pacile.data.dataset"
local given_outputs = require "pacile.certify.given"
local goal = require "pacile.certify.goal"
local measure = require "pacile.certify.measure"
local memory = require "pacile.support.memory"
local model = require "pacile.model"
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
  subgroups.names(rows.schema)
  local parted = rows.schema.given and given_outputs.split(rows, job) or copies.split(rows, settings, training_share)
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
  local all = units.as_set(dataset.check(data, "the data"), settings)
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
---@field held_bytes? number that rows in memory take of the cap
---@field loss_name? string
---@field loss_for? fun(sample: pacile.Data): pacile.Loss

---@param data any
---@param settings table from `certify.settings`
---@param extras? pacile.StreamExtras
---@return any predictor
---@return pacile.Certificate|string certificate or the problem
function certify.run(data, settings, extras)
  if not settings.stream then
    local held, budget = extras and extras.held_bytes or 0, math.huge
    if settings.memory then
      budget = math.max(1, memory.heap_budget(settings.memory) - held)
      settings = check.merge(settings,
        { progress = memory.reporting(memory.watch(settings.memory, held), settings.progress) })
    end
    local rows = batches.of(checked(data, settings), settings.progress)
    local predictor, issued = run(rows, { settings = settings, comm = rows.comm, budget = budget,
      progress = settings.progress } --[[@as any]])
    return predictor, issued
  end
  return stream.run(data, settings, extras, function(rows, job)
    local loss
    function rows.loss_of(batch)
      loss = loss or job.loss_for and protocol.of(job.loss_for(batch)) or loss_of(batch, settings)
      return loss
    end
    local predictor, issued, used = run(rows, job)
    local parts = model.parts(predictor)
    parts.report = check.merge(parts.report, stream.report(rows, used --[[@as pacile.TrainingUse]]))
    return model.new(parts), issued
  end)
end

---Learns a predictor, and bounds its expected loss on new data. Files and batches are streamed. Rows that can't be
---read give nil and a message.
---@param data pacile.Data|string|string[]|fun(): function
---@param options? pacile.CertifyOptions
---@return pacile.Model? model
---@return pacile.Certificate|string certificate
function certify.certify(data, options)
  local are_paths = type(data) == "string" or type(data) == "table" and type(rawget(data, 1)) == "string"
  return certify.run(data, certify.settings(options, are_paths or type(data) == "function"))
end

return certify
