-- Reads the files of `pacile certify` as one data set, unless they would not fit in memory.
local align = require "pacile.data.align"
local check = require "pacile.support.check"
local communicator = require "pacile.support.communicator"
local console = require "pacile.command.console"
local dataset = require "pacile.data.dataset"
local flags = require "pacile.command.flags"
local input = require "pacile.command.input"
local memory = require "pacile.support.memory"
local read = require "pacile.read"
local read_options = require "pacile.read.options"
local refusal = require "pacile.read.refusal"
local source = require "pacile.read.source"
local sources = require "pacile.certify.stream.sources"
local streamed_rows = require "pacile.certify.stream.rows"

local several = {}

---The files that reading may open.
---@param arguments table whose `file` is a list
---@return string[]
function several.paths(arguments)
  local all = {}
  for _, path in ipairs(arguments.file) do
    local own = input.paths(check.merge(arguments, { file = path }))
    table.move(own, 1, #own, #all + 1, all)
  end
  return all
end

local HEAD_BYTES = 1 << 20
-- Certifying holds at least this many copies of the rows, and a byte of a file makes at most about this many bytes.
local COPIES, MOST_GROWTH = 3.5, 200

---The least memory that certifying a file would take, from its first lines. Failing that, it is its size.
---@param path string
---@param options table the reader's
---@param share number of the memory; a file that is far smaller is not looked into
---@return number
local function bytes_needed(path, options, share)
  local lines, size = source.first_lines(path, options.encoding, HEAD_BYTES)
  local data = lines ~= "" and size * MOST_GROWTH > share
    and read.text(lines, check.merge(options, { name = path, encoding = "UTF-8" }))
  if not data then
    return size
  end
  local rows, columns = data.x:shape()
  local cells = data.x:is_sparse() and 12 * data.x:count_nonzero() or 8 * rows * columns
  return size * (COPIES * cells / #lines + (dataset.has_inputs(data) and 1 or 0))
end

---Stops before reading files that would not fit.
---@param paths string[]
---@param options table the reader's
---@param cap? number|string the flag --memory
local function check_fit(paths, options, cap)
  local allowed = cap and console.checking_usage(check.value, "--memory", cap, memory.validator) * memory.MEGABYTE
  local limit, needed = math.min(memory.limit(), allowed or math.huge), 0
  for _, path in ipairs(paths) do
    needed = needed + (path ~= "-" and input.is_regular(path) and bytes_needed(path, options, limit / #paths) or 0)
  end
  if needed > limit then
    console.stop(("%s would take at least %d MB of memory, and %s %d MB; add --stream"):format(
      #paths == 1 and paths[1] or "the files", needed // memory.MEGABYTE,
      limit == allowed and "--memory allows" or "this process can have", limit // memory.MEGABYTE))
  end
end

---Files can be looked at twice, so their columns are united as a stream's are.
---@param paths string[]
---@param options table the reader's
---@return pacile.Data
local function read_united(paths, options)
  local job = { comm = communicator.new(), settings = { read = options },
    progress = console.progress or function() end }
  local list, batches = {}, {}
  for index, path in ipairs(paths) do
    list[index] = sources.file(path, options, job.progress)
  end
  local rows = streamed_rows.survey(list, job)
  rows:each("reading", function(batch)
    batches[#batches + 1] = batch.data
  end)
  local parts = dataset.parts(align.concat(batches))
  parts.warnings, parts.topics = rows.warnings, rows.topics
  return dataset.wrap(parts)
end

---@param arguments table whose `file` is a list
---@param defaults? pacile.ReadOptions
---@return pacile.Data
function several.read(arguments, defaults)
  local paths, options, list = arguments.file, check.merge(defaults or {}, flags.for_reader(arguments)), {}
  if arguments.sample_rows then
    console.stop("--sample-rows goes with --stream", 2)
  end
  console.checking_usage(read_options.check, "the flags", options)
  console.expect(refusal.catch(sources.check_different, paths))
  check_fit(paths, options, tonumber(arguments.memory) or arguments.memory)
  local are_regular = #paths > 1
  for _, path in ipairs(paths) do
    are_regular = are_regular and path ~= "-" and input.is_regular(path)
  end
  if are_regular then
    return console.expect(refusal.catch(read_united, paths, options))
  end
  for index, path in ipairs(paths) do
    list[index] = input.read(check.merge(arguments, { file = path }), options.like, defaults)
    if list[index].y == nil then
      console.stop(path .. (defaults and " lacks the model's label columns, so there is nothing to measure against"
        or " has no labels: name them with --labels, --tags, --target, --quantity or --xml"))
    end
  end
  return #list == 1 and list[1] or align.concat(list)
end

return several
