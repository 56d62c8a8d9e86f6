-- Files with labels, read as a saved model reads them, for the commands that measure.
local check = require "pacile.support.check"
local console = require "pacile.command.console"
local files = require "pacile.support.files"
local flags = require "pacile.command.flags"
local input = require "pacile.command.input"
local read = require "pacile.read"
local units = require "pacile.data.units"

local labelled = {}

---@param data pacile.Data
---@param arguments table
---@return pacile.Data
local function with_answers(data, arguments)
  if data.y == nil then
    console.stop(arguments.file .. " lacks the model's label columns, so there is nothing to measure against")
  end
  return data
end

---@type table<string, pacile.Flag>
labelled.flags = { copies = { help = "independent: rows that repeat were drawn again by chance, and not copied" } }

---The options on how rows depend on each other. --groups names a column, except for the one word that the library's
---option takes. That is kept from the reader.
---@param arguments table
---@param what string the subcommand
---@return pacile.UnitOptions
function labelled.unit_options(arguments, what)
  local options = flags.options(arguments, labelled.flags)
  if arguments.groups == "duplicates" then
    options.groups, arguments.groups = "duplicates", nil
  end
  return console.checking_usage(check.settings, what, options, units.validators)
end

---@param arguments table
---@param like pacile.Model
---@return pacile.Data
function labelled.read(arguments, like)
  return with_answers(input.warn(input.read(arguments, like)), arguments)
end

---@param arguments table
---@param like pacile.Model
---@param each fun(batch: pacile.Data)
function labelled.each_batch(arguments, like, each)
  input.each_batch(arguments, like, function(batch)
    each(with_answers(batch, arguments))
  end, {})
end

---The same rows for each of several models, which may know different columns and categories.
---@param arguments table
---@param models pacile.Model[]
---@return pacile.Data[]
function labelled.read_for_each(arguments, models)
  local is_standard, rows = arguments.file == "-", {}
  local is_pipe = is_standard or files.status(arguments.file) and not input.is_regular(arguments.file)
  local text = is_standard and console.expect(io.stdin:read("a"))
    or is_pipe and console.expect(files.read(arguments.file))
  for index, like in ipairs(models) do
    if text then
      local options = flags.for_reader(arguments)
      options.like, options.name = like, is_standard and "standard input" or arguments.file
      rows[index] = with_answers(input.warn(console.expect(read.text(text, options))), arguments)
    else
      rows[index] = labelled.read(arguments, like)
    end
  end
  return rows
end

return labelled
