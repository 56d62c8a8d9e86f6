-- Where a stream's rows come from: files, or a function that starts its batches anew.
local align = require "pacile.data.align"
local batches = require "pacile.data.batches"
local catch = require "pacile.support.catch"
local check = require "pacile.support.check"
local compat = require "pacile.support.compat"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local files = require "pacile.support.files"
local inputs = require "pacile.data.inputs"
local read = require "pacile.read"
local refusal = require "pacile.read.refusal"
local report_progress = require "pacile.support.progress"
local schema = require "pacile.data.schema"
local source = require "pacile.read.source"

local sources = {}

---What one look at all of a source finds. It is plain, so that it can go to other ranks.
---@class pacile.SourceSurvey
---@field schema pacile.Schema
---@field rows integer
---@field warnings string[]
---@field topics table<string, pacile.Topic>
---@field options? table that the reader needs to read the file the same way again
---@field may_lack_columns? boolean one that it lacks is missing in every row
---@field marks? { row: integer }[] places at which reading can start
---@field stamp string|integer changes when the rows do

---@class pacile.RowSource
---@field name string
---@field is_file? boolean
---@field survey fun(further?: table): pacile.SourceSurvey with further options for the reader
---Calls visit(batch, the rows before it) from at or before the row `first`, until that returns true.
---@field each fun(survey: pacile.SourceSurvey, columns: pacile.Schema, first: integer, visit: function)

sources.SURVEY_STAGE = "finding the columns"

---@param name string
function sources.changed(name)
  refusal.throw(name .. " changed between two passes over the rows, so nothing was certified")
end

---An error's message without its place in Lua source.
---@param raised any
---@return string
function sources.without_position(raised)
  return (tostring(raised):gsub("^[^\n]-%.lua:%d+: ", "", 1))
end

---A file that is listed twice would have its rows on both sides of the split.
---@param paths string[]
---@return true
function sources.check_different(paths)
  local seen = {}
  for _, path in ipairs(paths) do
    local status = files.status(path)
    local identity = status and status.identity or path
    if seen[identity] then
      refusal.throw(("%s and %s are the same file"):format(seen[identity], path))
    end
    seen[identity] = path
  end
  return true
end

---@param result any
---@param problem any
---@return any
local function expect(result, problem)
  return result or refusal.throw(problem)
end

---@param path string
---@return string
local function stamp_of(path)
  local status, problem = files.status(path)
  if not status then
    refusal.throw(("%s: %s"):format(path, problem))
  elseif status.kind ~= "file" then
    refusal.throw(path .. (status.kind == "folder" and ": this is a folder; name the files in it"
      or ": a stream is read several times, so it must be a regular file, not a pipe"))
  end
  ---@cast status pacile.FileStatus
  return ("%d %s"):format(status.size, status.modified)
end

-- A batch has about this many cells. Before the columns are known, it has about this many bytes of the file.
local BATCH_CELLS, SURVEYED_BYTES, FEWEST_ROWS, MOST_ROWS = 1 << 18, 1 << 20, 64, 8192
-- Given outputs take so little work for a row that the work for a batch counts.
local MOST_GIVEN_ROWS = 32768

---@param path string
---@return integer
local function rows_to_survey(path, encoding)
  local lines = source.count_first_lines(path, encoding, SURVEYED_BYTES)
  return math.max(FEWEST_ROWS, math.min(MOST_ROWS, lines))
end

---@param path string
---@param options table the reader's
---@param progress pacile.ProgressFunction
---@return pacile.RowSource
function sources.file(path, options, progress)
  local function survey(further)
    local stamp = stamp_of(path)
    local found, problem = read.survey(path, check.merge(options, further or {}, {
      rows = rows_to_survey(path, options.encoding),
      progress = function(report)
        return progress(check.merge(report, { stage = sources.SURVEY_STAGE }))
      end,
    }))
    if stamp_of(path) ~= stamp then
      sources.changed(path)
    end
    return check.merge(expect(found, problem), { stamp = stamp })
  end

  local function each(found, columns, first, visit)
    local like, start = {}, nil
    schema.attach(like, columns)
    for _, mark in ipairs(found.marks or {}) do
      start = mark.row < first and mark or start
    end
    local cells = columns.width + math.max(columns.outputs, #(columns.classes or {}), 1)
    local most = columns.given and not inputs.kinds_in(columns)[1] and MOST_GIVEN_ROWS or MOST_ROWS
    local rows = math.max(FEWEST_ROWS, math.min(most, BATCH_CELLS // cells))
    local function check_stamp()
      return stamp_of(path) == found.stamp or sources.changed(path)
    end
    check_stamp()
    local next_batch, problem, _, closer = read.stream(path,
      check.merge(options, found.options or {}, { like = like, rows = rows }), { from = start })
    compat.closing(closer, function()
      local before = start and start.row or 0
      while true do
        local succeeded, batch = catch(expect(next_batch, problem))
        if not succeeded then
          check_stamp()
          refusal.throw(sources.without_position(batch))
        elseif not batch or visit(batch, before) then
          return check_stamp()
        end
        before = before + batch:size()
      end
    end)
  end

  return { name = path, is_file = true, survey = survey, each = each }
end

---@param start fun(): function
---@param visit fun(batch: pacile.Data, before: integer): boolean?
local function each_given(start, visit)
  local next_batch, state, previous, closer = start()
  if type(next_batch) ~= "function" then
    return next_batch == nil and type(state) == "string" and refusal.throw(state) or check.fail(
      "pacile.certify: the function must return a function that gives each batch, not %s", check.show(next_batch))
  end
  compat.closing(type(closer) == "table" and closer.close and closer or nil, function()
    local before, count = 0, 0
    -- As a `for` loop would, but ipairs gives the batch second.
    for key, value in next_batch, state, previous do
      count = count + 1
      local batch = dataset.check(type(key) == "number" and value or key, "batch " .. count)
      if visit(batch, before) then
        return
      end
      before = before + batch:size()
    end
  end)
end

local MOST_WARNINGS = 100

---Adds the warnings that are new, up to a limit.
---@param all { warnings: string[], topics: table<string, pacile.Topic> }
---@param more { warnings?: string[], topics?: table<string, pacile.Topic> }
function sources.add_warnings(all, more)
  for _, warning in ipairs(more.warnings or {}) do
    local topic = more.topics and more.topics[warning]
    local is_new = #all.warnings < (topic == "claim" and 2 or 1) * MOST_WARNINGS
    for _, known in ipairs(all.warnings) do
      is_new = is_new and known ~= warning
    end
    if is_new then
      all.warnings[#all.warnings + 1], all.topics[warning] = warning, topic
    end
  end
end

---@param total integer
---@param batch pacile.Data
---@param before integer
---@return integer
local function add_digest(total, batch, before)
  local own = batches.batch(batch, before)
  return total + core.digest.total(core.digest.of_rows(own.positions, own.digests)) & (1 << 53) - 1
end

---@param start fun(): function gives an iterator over data sets, the same ones each time
---@param progress pacile.ProgressFunction
---@return pacile.RowSource
function sources.batches(start, progress)
  local name = "what the function gives"

  local function survey()
    local found = { rows = 0, warnings = {}, topics = {}, stamp = 0 }
    each_given(start, function(batch, before)
      report_progress(progress, sources.SURVEY_STAGE, before)
      local own = dataset.parts(batch)
      found.schema = found.schema and align.unite(found.schema, own.schema, "a later batch") or own.schema
      found.rows = before + batch:size()
      found.stamp = add_digest(found.stamp, batch, before)
      sources.add_warnings(found, own)
    end)
    return found.rows > 0 and found or check.fail("pacile.certify: the function gave no batches")
  end

  -- The passes are compared with each other by the caller, so only the first is compared with the survey.
  local is_compared = false
  local function each(found, _, _, visit)
    local total, stopped = 0, false
    each_given(start, function(batch, before)
      total, stopped = is_compared and 0 or add_digest(total, batch, before), visit(batch, before)
      return stopped
    end)
    if not (is_compared or stopped or total == found.stamp) then
      sources.changed(name)
    end
    is_compared = true
  end

  return { name = name, survey = survey, each = each }
end

return sources
