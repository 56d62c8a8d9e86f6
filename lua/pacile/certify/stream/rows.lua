-- The rows of all the sources as one data set, of which each rank reads its share in each pass.
local base = require "pacile.learner.base"
local catch = require "pacile.support.catch"
local columns = require "pacile.certify.stream.columns"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local range_of = require("pacile.math.batch").range
local refusal = require "pacile.read.refusal"
local report_progress = require "pacile.support.progress"
local schema = require "pacile.data.schema"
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

---@class pacile.Batch
---@field data pacile.Data in the stream's columns
---@field digests pacile.Matrix of each row's content
---@field placed pacile.Matrix of its content and its place among all the rows

---@class pacile.StreamedRows
---@field schema pacile.Schema
---@field count integer over all the ranks
---@field grouped boolean
---@field warnings string[]
---@field topics table<string, pacile.Topic>
---@field passes integer
---@field loss? pacile.LossDefinition once it is known, it checks the answers, so that an error can name their row
---@field package ranges pacile.Range[] this rank's
---@field package progress pacile.ProgressFunction
local Rows = {}
Rows.__index = Rows

---@param self pacile.StreamedRows
---@param range pacile.Range
---@param given pacile.Data
---@param before integer the rows of the source before it
---@return pacile.Batch
local function new_batch(self, range, given, before)
  local usable, data = catch(function()
    local aligned = schema.align(self.schema, given)
    if self.loss then
      self.loss.check(base.on_levels(aligned, self.loss).y)
    end
    return aligned
  end)
  if not usable then
    refusal.throw(("%s, counting its row %d as row 1: %s"):format(range.source.name, before + 1,
      sources.without_position(data)))
  end
  local digests = digest.rows(data)
  return { data = data, digests = digests, placed = sources.placed(digests, range.offset + before) }
end

---@param batch pacile.Batch
---@return integer
local function total_of(batch)
  local names = batch.data.groups
  return core.digest.total(names and core.digest.add_rows(batch.placed:copy(), digest.names(names)) or batch.placed)
end

---@param self pacile.StreamedRows
---@param range pacile.Range
---@param visit fun(batch: pacile.Batch)
local function read_range(self, range, visit)
  local total, reached, is_last = 0, 0, range.last == range.survey.rows
  range.source.each(range.survey, self.schema, range.first, function(given, before)
    reached = before + given:size()
    if reached > range.survey.rows or range.survey.grouped ~= (given.groups ~= nil) then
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
      visit(batch)
    end)
  end
end

---With enough files, each rank takes whole ones in turn, and opens no other. Otherwise all take as many rows.
---@param list pacile.RowSource[]
---@param surveys pacile.SourceSurvey[]
---@param count integer
---@param team pacile.Team
---@return pacile.Range[]
local function share_out(list, surveys, count, team)
  local ranges, offset = {}, 0
  for index, survey in ipairs(surveys) do
    local first, last = 1, (index - 1) % team.size == team.rank and survey.rows or 0
    if #list < team.size then
      first = math.max(1, count * team.rank // team.size - offset + 1)
      last = math.min(survey.rows, count * (team.rank + 1) // team.size - offset)
    end
    ranges[#ranges + 1] = first <= last
      and { source = list[index], survey = survey, offset = offset, first = first, last = last } or nil
    offset = offset + survey.rows
  end
  return ranges
end

---Each rank makes the surveys of its own sources, and learns the others'.
---@param count integer
---@param team pacile.Team
---@param make fun(index: integer): pacile.SourceSurvey
---@return pacile.SourceSurvey[]
local function survey_all(count, team, make)
  local own, all = {}, {}
  for index = team.rank + 1, count, team.size do
    own[index] = make(index)
    own[index].marks = count < team.size and own[index].marks or nil
  end
  for _, part in ipairs(team:gather(own)) do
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
  local surveys = survey_all(#list, job.team, function(index)
    return list[index].survey()
  end)
  if #list > 1 then
    local wanted, earlier = columns.kinds(surveys), surveys
    surveys = survey_all(#list, job.team, function(index)
      return columns.reconcile(list[index], earlier[index], wanted, job.settings.read or {})
    end)
  end
  local self = { count = 0, warnings = {}, topics = {}, passes = 1, progress = job.progress }
  for index, survey in ipairs(surveys) do
    if survey.schema.outputs == 0 then
      refusal.throw(list[index].name .. " has no labels: name them with labels, tags, target, quantity or xml")
    end
    self.count = self.count + survey.rows
    sources.add_warnings(self, survey)
  end
  self.schema, self.grouped = columns.unite(list, surveys), surveys[1].grouped
  self.ranges = share_out(list, surveys, self.count, job.team)
  return setmetatable(self, Rows)
end

---The parts of a data set that belong to its rows, as plain values.
---@param data pacile.Data
---@return pacile.DataParts
function rows.plain(data)
  local parts = dataset.parts(data)
  parts.schema, parts.warnings, parts.topics = nil, nil, nil
  return parts
end

return rows
