-- Rows that are more than memory holds: files or batches, which are read in a few passes under a cap on memory.
local check = require "pacile.support.check"
local communicator = require "pacile.support.communicator"
local compat = require "pacile.support.compat"
local dataset = require "pacile.data.dataset"
local files = require "pacile.support.files"
local memory = require "pacile.support.memory"
local protocol = require "pacile.loss.protocol"
local read_options = require "pacile.read.options"
local refusal = require "pacile.read.refusal"
local sources = require "pacile.certify.stream.sources"
local spool = require "pacile.learner.stream.spool"
local streamed_rows = require "pacile.certify.stream.rows"

local stream = {}

---@class pacile.StreamOptions
---@field stream? boolean streams even a data set that is in memory
---The cap for each process, in megabytes or such as "2GB", and at least 64. A stream's is 400 by default. Rows that
---are already in memory don't count toward it.
---@field memory? number|string
---@field sample_rows? integer the most rows on which a stream's model is chosen; 50,000 by default
---@field mpi? boolean share the work among the processes that mpirun started
---@field read? pacile.ReadOptions the options of `pacile.data.read`, for the files

stream.validators = {
  stream = check.boolean,
  memory = check.default(memory.validator, 400),
  sample_rows = check.default(check.whole(20), 50000),
  mpi = check.boolean,
  read = check.table,
}

---Settles the setting `stream`.
---@param settings table
---@param given table as the user gave them
---@param is_stream? boolean the rows can only be streamed
function stream.check_settings(settings, given, is_stream)
  if is_stream and settings.stream == false then
    check.fail("pacile.certify: files and batches are always streamed; read them with pacile.data.read instead")
  end
  settings.stream = is_stream or settings.stream or settings.mpi
  settings.memory = (settings.stream or given.memory) and settings.memory or nil
  for _, name in ipairs(settings.stream and {} or check.sorted_keys(stream.validators)) do
    if given[name] and name ~= "memory" then
      check.fail("pacile.certify: %s goes only with files, batches or stream = true", name)
    end
  end
  if settings.stream and type(settings.groups) == "table" then
    check.fail("pacile.certify: a stream takes its groups from a column or from its batches, not from a list")
  end
  read_options.check("pacile.certify: read", settings.read)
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
  local list, loss = {}, job.settings.loss or (job.settings.learner or {}).loss
  -- Under a loss that is not on items, a file's own queries are the groups of its records.
  local is_flat = protocol.validator.accepts(loss) and not protocol.of(loss).parts
  local options = check.merge(is_flat and { query = false } or {}, job.settings.read or {})
  local paths = type(given) == "string" and { given } or given
  for index, path in ipairs(check.value("pacile.certify: the files", paths, check.list_of(files.path))) do
    list[index] = sources.file(path, options, job.progress)
  end
  sources.check_different(paths)
  return list
end

---What a model's report says of its stream.
---@param rows pacile.StreamedRows
---@param used pacile.TrainingUse
---@return table
function stream.report(rows, used)
  local notes = { used.note }
  for _, warning in ipairs(rows.warnings) do
    notes[#notes + 1] = rows.topics[warning] ~= "claim" and warning or nil
  end
  return {
    stream = { rows = rows.count, passes = rows.passes, sample_rows = used.sample_rows,
      learnt_rows = used.learnt_rows },
    warnings = notes[1] and notes,
  }
end

---Calls `action` on the rows in every process. If they can't be read in any, all return nil and the problem.
---@param given string|string[]|function|pacile.Data
---@param settings table
---@param extras? pacile.StreamExtras
---@param action fun(rows: pacile.StreamedRows, job: pacile.StreamJob): any, any
---@return any, any
function stream.run(given, settings, extras, action)
  local check_heap = memory.watch(settings.memory)
  local job = check.merge({
    settings = settings,
    budget = memory.heap_budget(settings.memory),
    check_heap = check_heap,
    progress = memory.reporting(check_heap, settings.progress),
    spool = spool.new(),
  }, extras or {}) --[[@as pacile.StreamJob]]
  job.comm = job.comm or communicator.new(settings.mpi)
  return job.comm:run(function()
    return refusal.catch(compat.closing, job.spool, function()
      return action(streamed_rows.survey(sources_of(given, job), job), job)
    end)
  end)
end

return stream
