-- The rows of all the sources as one data set, of which each rank reads its share in each pass.
local base = require "pacile.learner.base"
local batches = require "pacile.data.batches"
local catch = require "pacile.support.catch"
local columns = require "pacile.certify.stream.columns"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local range_of = require("pacile.math.batch").range
local refusal = require "pacile.read.refusal"
local report_progress = require "pacile.support.progress"
local schema = require "pacile.data.schema"
local signs = require "pacile.data.signs"
local sources = require "pacile.certify.stream.sources"

local rows = {}

---Some consecutive rows of one source.
---@class pacile.Range
---@field source pacile.RowSource
---@field survey pacile.SourceSurvey
---@field offset integer the rows of the earlier sources
---@field first integer
---@field last integer
---@field total? integer a digest of those rows, in their order, in the first pass

---@class pacile.StreamedRows: pacile.Batches
---@field spool? pacile.Spool
---@field warnings string[]
---@field topics table<string, pacile.Topic>
---@field passes integer
---@field are_files? boolean
---@field takes_new_classes? any as for `schema.align`
---The loss, if it is known. It checks the answers, so that an error can name their row.
---@field loss_of fun(data: pacile.Data): pacile.LossDefinition?
---@field package ranges pacile.Range[] this rank's
local Rows = {}
Rows.__index = Rows

---A file's reader counts rows and unnamed groups from 1, so those of a later file must go on from the earlier ones'.
---@param data pacile.Data
---@param offset integer
---@return pacile.Data
local function renumbered(data, offset)
  local parts = dataset.parts(data)
  local field = parts.groups and "groups" or parts.schema.time == true and "time"
  local list = {}
  for row, value in ipairs(offset > 0 and field and parts[field] or {}) do
    list[row] = type(value) == "number" and value + offset or value
  end
  if field and list[1] then
    parts[field] = list
  end
  return dataset.wrap(parts)
end

---@param self pacile.StreamedRows
---@param range pacile.Range
---@param given pacile.Data
---@param before integer the rows of the source before it
---@return pacile.Batch
local function new_batch(self, range, given, before)
  local usable, data = catch(function()
    local aligned = schema.align(self.schema, given, self.takes_new_classes)
    local loss = self.loss_of(aligned)
    if loss then
      aligned = signs.for_loss(aligned, loss)
      loss.check(base.on_levels(aligned, loss).y)
    end
    return aligned
  end)
  if not usable then
    refusal.throw(("%s, counting its row %d as row 1: %s"):format(range.source.name, before + 1,
      sources.without_position(data)))
  end
  return batches.batch(range.source.is_file and renumbered(data, range.offset) or data, range.offset + before)
end

---@param batch pacile.Batch
---@return integer
local function total_of(batch)
  local placed = batch.digests + batch.positions
  local names = batch.data.groups or batch.data.time
  return core.digest.total(names and core.digest.of_rows(digest.names(names), placed) or placed)
end

---@param self pacile.StreamedRows
---@param range pacile.Range
---@param visit fun(batch: pacile.Batch)
local function read_range(self, range, visit)
  local total, reached, is_last = 0, 0, range.last == range.survey.rows
  range.source.each(range.survey, self.schema, range.first, function(given, before)
    reached = before + given:size()
    if reached > range.survey.rows then
      sources.changed(range.source.name)
    end
    local first, last = math.max(range.first, before + 1), math.min(range.last, reached)
    if first <= last then
      local own = last - first + 1 < reached - before and given:select(range_of(first - before, last - before)) or given
      local batch = new_batch(self, range, own, first - 1)
      total = total + total_of(batch) & (1 << 53) - 1
      visit(batch)
    end
    return not is_last and reached >= range.last
  end)
  if reached < range.last or total ~= (range.total or total) then
    sources.changed(range.source.name)
  end
  range.total = total
end

---Visits this rank's batches. It raises, at the latest before it returns, if they differ from an earlier pass's.
---@param stage string
---@param visit fun(batch: pacile.Batch)
function Rows:each(stage, visit)
  local done, share = 0, 0
  for _, range in ipairs(self.ranges) do
    share = share + range.last - range.first + 1
  end
  self.passes = self.passes + 1
  for _, range in ipairs(self.ranges) do
    read_range(self, range, function(batch)
      report_progress(self.progress, stage, done, share)
      done = done + batch.data:size()
      sources.add_warnings(self, self.passes == 2 and dataset.parts(batch.data) or {})
      visit(batch)
    end)
  end
end

---Every rank calls this, and then has the warnings of all.
---@return string[]
function Rows:claim_warnings()
  local all, list = { warnings = {}, topics = {} }, {}
  for _, theirs in ipairs(self.comm:all_gather { warnings = self.warnings, topics = self.topics }) do
    sources.add_warnings(all, theirs)
  end
  self.warnings, self.topics = all.warnings, all.topics
  for _, warning in ipairs(all.warnings) do
    list[#list + 1] = all.topics[warning] == "claim" and warning or nil
  end
  return list
end

---With enough files, each rank takes whole ones in turn, and opens no other. Otherwise all take as many rows.
---@param list pacile.RowSource[]
---@param surveys pacile.SourceSurvey[]
---@param count integer
---@param comm pacile.Communicator
---@return pacile.Range[]
local function share_out(list, surveys, count, comm)
  local ranges, offset = {}, 0
  for index, survey in ipairs(surveys) do
    local first, last = 1, (index - 1) % comm.size == comm.rank and survey.rows or 0
    if #list < comm.size then
      first = math.max(1, count * comm.rank // comm.size - offset + 1)
      last = math.min(survey.rows, count * (comm.rank + 1) // comm.size - offset)
    end
    ranges[#ranges + 1] = first <= last
      and { source = list[index], survey = survey, offset = offset, first = first, last = last } or nil
    offset = offset + survey.rows
  end
  return ranges
end

---Each rank makes the surveys of its own sources, and learns the others'.
---@param count integer
---@param comm pacile.Communicator
---@param make fun(index: integer): pacile.SourceSurvey
---@return pacile.SourceSurvey[]
local function survey_all(count, comm, make)
  local own, all = {}, {}
  for index = comm.rank + 1, count, comm.size do
    own[index] = make(index)
    own[index].marks = count < comm.size and own[index].marks or nil
  end
  for _, part in ipairs(comm:all_gather(own)) do
    for index, survey in next, part do
      all[index] = survey
    end
  end
  return all
end

---Looks at every source once, for its columns and its number of rows.
---@param list pacile.RowSource[]
---@param job pacile.StreamJob
---@return pacile.StreamedRows
function rows.survey(list, job)
  local surveys = survey_all(#list, job.comm, function(index)
    return list[index].survey()
  end)
  if #list > 1 then
    local wanted, earlier = columns.kinds(surveys), surveys
    surveys = survey_all(#list, job.comm, function(index)
      return columns.reconcile(list[index], earlier[index], wanted, job.settings.read or {})
    end)
  end
  local self = { count = 0, warnings = {}, topics = {}, passes = 1, progress = job.progress, comm = job.comm,
    budget = job.budget, spool = job.spool, refuse = refusal.throw, loss_of = function() end,
    are_files = list[1].is_file }
  for index, survey in ipairs(surveys) do
    if survey.schema.outputs == 0 then
      refusal.throw(list[index].name .. " has no labels: name them with labels, tags, target, quantity or xml")
    end
    self.count = self.count + survey.rows
    sources.add_warnings(self, survey)
  end
  self.schema = columns.unite(list, surveys)
  self.ranges = share_out(list, surveys, self.count, job.comm)
  return setmetatable(self, Rows)
end

return rows
