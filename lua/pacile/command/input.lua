-- The command's data files. "-" is standard input.
local check = require "pacile.support.check"
local compat = require "pacile.support.compat"
local console = require "pacile.command.console"
local dataset = require "pacile.data.dataset"
local files = require "pacile.support.files"
local flags = require "pacile.command.flags"
local models = require "pacile.model"
local read = require "pacile.read"
local read_options = require "pacile.read.options"

local input = {}

---@param arguments table
---@param like? pacile.Model
local function options_from(arguments, like)
  local options = check.merge(flags.for_reader(arguments), { like = like, progress = console.progress })
  console.checking_usage(read_options.check, "the flags", options)
  return options
end

---The files that reading may open.
---@param arguments table
---@return string[]
function input.paths(arguments)
  local labels_beside = arguments.file:gsub("%.[Gg][Zz]$", ""):match("^(.*)%.[Aa][Rr][Ff][Ff]$")
  return { arguments.file, arguments.xml or labels_beside and labels_beside .. ".xml" }
end

---Whether the file is all there, unlike a pipe or a terminal.
---@param path string
---@return boolean
function input.is_regular(path)
  local status = files.status(path == "-" and io.stdin or path)
  return status ~= nil and status.kind == "file"
end

local warned = {}

---@param data pacile.Data
---@param topic? pacile.Topic of the warnings that will be printed later
---@return pacile.Data
function input.warn(data, topic)
  for _, warning in ipairs(topic and dataset.warnings_about(data, topic) or {}) do
    warned[warning] = true
  end
  for _, warning in ipairs(data.warnings) do
    if not warned[warning] then
      warned[warning] = true
      console.note("warning: " .. warning)
    end
  end
  return data
end

---@param arguments table
---@param like? pacile.Model
---@param defaults? pacile.ReadOptions
---@return pacile.Data
function input.read(arguments, like, defaults)
  local options = check.merge(defaults or {}, options_from(arguments, like))
  if arguments.file ~= "-" then
    return console.expect(read.file(arguments.file, options))
  end
  options.name = "standard input"
  return console.expect(read.text(console.expect(io.stdin:read("a")), options))
end

---Few enough rows that their features take about a megabyte, but enough for fast products.
---@param model pacile.Model
---@return integer
local function batch_rows(model)
  return math.max(256, math.min(10000, (1 << 17) // models.state(model).widest))
end

---Calls `each` on batches of the file, so that its size does not matter. From a pipe, a batch is what has arrived.
---@param arguments table
---@param like pacile.Model
---@param each fun(batch: pacile.Data)
---@param how? pacile.StreamSettings by default as for predicting: a row for each line, and no answers
function input.each_batch(arguments, like, each, how)
  local options = options_from(arguments, like)
  -- The draws of --sample depend on the batches' size, so it keeps the usual one.
  options.rows = not arguments.sample and batch_rows(like) or nil
  local batches, problem, _, closer = read.stream(arguments.file == "-" and io.stdin or arguments.file, options,
    how or { answers = false, every_line = true })
  console.expect(batches, problem)
  -- Or else the collector would set its pace by what loading the model took.
  collectgarbage()
  compat.closing(closer, function()
    for batch in batches do
      each(input.warn(batch))
    end
  end)
end

return input
