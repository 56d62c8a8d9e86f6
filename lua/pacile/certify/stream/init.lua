-- Certifies more rows than memory holds, by hold-out, in a few passes over files or batches.
local auto = require "pacile.learner.auto"
local base = require "pacile.learner.base"
local catalog = require "pacile.loss.catalog"
local certify = require "pacile.certify"
local check = require "pacile.support.check"
local compat = require "pacile.support.compat"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local files = require "pacile.support.files"
local fitting = require "pacile.certify.fitting"
local inequality = require "pacile.certify.inequality"
local measure = require "pacile.certify.measure"
local measure_held = require "pacile.certify.stream.measure"
local memory = require "pacile.support.memory"
local model = require "pacile.model"
local new_first_part = require "pacile.certify.stream.first_part"
local protocol = require "pacile.loss.protocol"
local read_options = require "pacile.read.options"
local reduce = require "pacile.support.reduce"
local refit = require "pacile.learner.stream"
local refusal = require "pacile.read.refusal"
local sources = require "pacile.certify.stream.sources"
local split = require "pacile.certify.stream.split"
local spool = require "pacile.learner.stream.spool"
local streamed_rows = require "pacile.certify.stream.rows"

local stream = {}

local RULES = {
  stream = check.boolean,
  memory = check.default(memory.rule, 400),
  sample_rows = check.default(check.whole(20), 50000),
  mpi = check.boolean,
  read = check.table,
}

-- The options of pacile.certify that a stream takes too.
local SHARED = { delta = true, groups = true, held_share = true, kernel = true, learner = true, loss = true,
  method = true, per_label = true, progress = true, seed = true }

-- The share of the memory for choosing the model, beside its sample.
local CHOOSING_ROOM = 0.65

---@class pacile.StreamOptions: pacile.CertifyOptions
---@field stream? boolean streams even a data set that is in memory
---The cap for each process that streams, in megabytes or such as "2GB"; 400 by default, and at least 64.
---@field memory? number|string
---@field sample_rows? integer the most rows on which a stream's model is chosen; 50,000 by default
---@field mpi? boolean share the work among the processes that mpirun started
---@field read? pacile.ReadOptions the options of `pacile.data.read`, for the files

---Checks the options, and fills in the defaults.
---@param options any
---@return table
function stream.settings(options)
  local own, shared = {}, {}
  for name, value in next, check.value("pacile.certify: the options", options == nil and {} or options, check.table) do
    (RULES[name] and own or shared)[name] = value
  end
  local settings = check.merge(certify.settings(shared), check.settings("pacile.certify", own, RULES))
  for _, name in ipairs(check.sorted_keys(shared)) do
    if not SHARED[name] or name == "method" and shared.method ~= "holdout" then
      check.fail("pacile.certify: %s needs the rows in memory; a stream bounds the loss alone, by hold-out",
        name == "method" and "method = " .. check.show(shared.method) or name)
    end
  end
  if type(settings.groups) == "table" then
    check.fail("pacile.certify: a stream takes its groups from a column or from its batches, not from a list")
  elseif settings.stream == false then
    check.fail("pacile.certify: files and batches are always streamed; read them with pacile.data.read instead")
  end
  read_options.check("pacile.certify: read", settings.read)
  return settings
end

---@param given any
---@param job pacile.StreamJob
---@return pacile.RowSource[]
local function sources_of(given, job)
  local is_data = dataset.has_rows(given)
  if is_data or type(given) == "function" then
    if job.settings.read then
      check.fail("pacile.certify: read goes only with files")
    end
    return { sources.batches(is_data and function()
      return ipairs { given }
    end or given, job.progress) }
  end
  files.require_access("pacile.certify")
  local list = {}
  local paths = type(given) == "string" and { given } or given
  for index, path in ipairs(check.value("pacile.certify: the files", paths, check.list_of(files.path))) do
    list[index] = sources.file(path, job.settings.read or {}, job.progress)
  end
  sources.check_different(paths)
  return list
end

---The loss, as far as it is known before any row is: the held share depends on it.
---@param schema pacile.Schema
---@param settings table
---@return pacile.LossDefinition?
local function expected_loss(schema, settings)
  local are_labels = schema.outputs > 1 and not schema.quantities and not settings.learner
  local loss = settings.loss or are_labels and catalog.constructors.hamming { labels = schema.outputs }
  return loss and protocol.of(loss) or nil
end

---@param sample pacile.Data
---@param job pacile.StreamJob
---@return pacile.Model
---@return string[] assumptions
local function choose(sample, job)
  local settings = job.settings
  local loss = job.loss_for and job.loss_for(sample) or settings.loss
  if not settings.learner then
    loss = loss or catalog.default(sample)
    measure.main_delta(protocol.of(loss), settings)
    local learner = auto {
      loss = loss,
      kernel = settings.kernel,
      seed = settings.seed,
      progress = job.progress,
      memory = CHOOSING_ROOM * job.room / memory.MEGABYTE,
    }
    return learner:fit(base.on_levels(sample, protocol.of(loss))), {}
  end
  -- The digest of all the rows is not known yet, so `run` checks it afterwards.
  local parts = { all = sample, digests = core.matrix.zeros(0, 1) } --[[@as any]]
  local fitted = fitting.run(sample, parts, settings)
  if not fitted.state then
    check.fail("pacile.certify: with a stream, the learner must return a pacile model")
  end
  return fitted.predictor, fitted.assumptions
end

---@param first pacile.FirstPart
---@param parted pacile.Split
---@param job pacile.StreamJob
---@return pacile.StreamedFit
local function learn(first, parted, job)
  local chosen, learnt_rows, note
  local assumptions = job.team:decide(function()
    local further
    chosen, further = choose(first.sample, job)
    return further
  end)
  chosen, learnt_rows, note = refit.run(chosen, first, job)
  local stake = job.team:decide(function()
    local state = model.state(chosen --[[@as pacile.Model]])
    local loss, held = protocol.of(state.loss), math.max(1, math.floor(parted.units * (1 - parted.first_share)))
    return state.held_out and inequality.best_stake(inequality.unit_losses(state.held_out.losses, loss.range), held,
      measure.main_delta(loss, job.settings))
  end)
  first.sample, first.tuning = nil, nil
  return {
    model = refit.share(chosen, job),
    learnt_rows = learnt_rows,
    stake = stake,
    assumptions = assumptions,
    note = note,
  }
end

---@param given any
---@param job pacile.StreamJob
---@return pacile.Model
---@return pacile.Certificate
local function run(given, job)
  local settings = job.settings
  local rows = streamed_rows.survey(sources_of(given, job), job)
  local parted = split.new(rows, job, expected_loss(rows.schema, settings))
  rows.loss = settings.loss and protocol.of(settings.loss)
  local first = new_first_part(rows, parted, job)
  local fitted = learn(first, parted, job)
  rows.loss = protocol.of(fitted.model.loss)
  local issued, learnt_from = measure_held(fitted, rows, parted, first, job)
  local parts, notes = model.parts(fitted.model), { fitted.note }
  local own = parts.fingerprint and parts.fingerprint.totals[1]
  if own == learnt_from.totals[2] then
    check.fail("the learner returned a model that had learnt from all the rows, not from those that it was given")
  end
  for _, warning in ipairs(rows.warnings) do
    notes[#notes + 1] = rows.topics[warning] ~= "claim" and warning or nil
  end
  local used = { rows = rows.count, passes = rows.passes }
  used.sample_rows, used.learnt_rows = first.sample_rows, fitted.learnt_rows
  parts.report = check.merge(parts.report, { stream = used, warnings = notes[1] and notes })
  return model.certified(model.new(parts), issued, learnt_from), issued
end

---What the command adds to a job.
---@class pacile.StreamExtras
---@field team? pacile.Team
---@field loss_for? fun(sample: pacile.Data): pacile.Loss

---@param given string|string[]|function|pacile.Data
---@param settings table from `stream.settings`
---@param extras? pacile.StreamExtras
---@return pacile.Model?
---@return pacile.Certificate|string certificate or the problem
function stream.run(given, settings, extras)
  local tidy = memory.watch(settings.memory)
  local job = check.merge({
    settings = settings,
    room = memory.room(settings.memory),
    tidy = tidy,
    progress = function(report)
      tidy()
      return not settings.progress or settings.progress(report)
    end,
    spool = spool.new(),
  }, extras or {}) --[[@as pacile.StreamJob]]
  job.team = job.team or reduce.team(settings.mpi)
  return job.team:run(function()
    return refusal.catch(compat.closing, job.spool, function()
      return run(given, job)
    end)
  end)
end

---Learns a predictor, and bounds its expected loss on new data. Files and batches are streamed.
---@param data pacile.Data|string|string[]|fun(): function
---@param options? pacile.StreamOptions
---@return pacile.Model? model nil if a file can't be read
---@return pacile.Certificate|string certificate or the problem
function stream.certify(data, options)
  local are_paths = type(data) == "string" or type(data) == "table" and type(rawget(data, 1)) == "string"
  local asks = type(options) == "table" and (rawget(options, "stream") or rawget(options, "mpi"))
  if are_paths or type(data) == "function" or asks then
    return stream.run(data, stream.settings(options))
  end
  local rest = type(options) == "table" and check.merge(options) or options --[[@as any]]
  for _, name in ipairs(type(rest) == "table" and check.sorted_keys(RULES) or {}) do
    if rest[name] then
      check.fail("pacile.certify: %s goes only with files, batches or stream = true", name)
    end
    rest[name] = nil
  end
  return certify.run(data --[[@as pacile.Data]], rest)
end

return stream
