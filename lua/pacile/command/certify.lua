-- pacile certify FILE...
local catalog = require "pacile.loss.catalog"
local certify = require "pacile.certify"
local check = require "pacile.support.check"
local console = require "pacile.command.console"
local flags = require "pacile.command.flags"
local input = require "pacile.command.input"
local labelled = require "pacile.command.labelled"
local output = require "pacile.command.output"
local several = require "pacile.command.several_files"
local streaming = require "pacile.command.stream"

local OPTIONS = {
  delta = { help = "the chance that the bound is wrong (default: 0.05)", shape = "number" },
  seed = { help = "fixes the random split; choose it before you look at a result (default: 1)", shape = "number" },
  method = { help = "holdout, progressive or pac_bayes (default: holdout)" },
  kernel = { help = "auto, linear or rbf (default: auto)" },
  model_size = { help = "the most megabytes that the saved model may take", shape = "number" },
  held_share = { help = "the share of rows to measure on (default: from the size and method)", shape = "number" },
  goal = { help = "such as recall=0.9, precision=0.9, coverage=0.95 or error=0.02; exits with 3 if it is not met" },
  positive = { help = "the class that recall or precision is of (default: the rarest)" },
  stages = { help = "progressive: how many models to learn (default: 10)", shape = "number" },
  prior_share = { help = "pac_bayes: the share of rows to learn the prior from (default: 0.5)", shape = "number" },
  per_label = { help = "also bound each label's error rate", shape = "switch" },
}

---@param text string such as "recall=0.9"
---@return table
local function goal_from(text)
  local name, level = text:match("^%s*([%w_]+)%s*=%s*(.-)%s*$")
  if not name then
    console.stop("--goal must be a name and a level, such as recall=0.9, not " .. text, 2)
  end
  return { [name] = tonumber(level) or level }
end

---@param arguments table
---@param data pacile.Data
---@return pacile.Loss
local function loss_for(arguments, data)
  local name = arguments.loss or catalog.default(data).name
  return console.checking_usage(catalog.for_data, name, flags.options(arguments, flags.loss), data)
end

---@param arguments table
---@param model pacile.Model
---@return integer status
local function write(arguments, model)
  local certificate = model.certificate --[[@as pacile.Certificate]]
  local text = arguments.json and certificate:to_json() or console.printable(tostring(certificate))
  output.print_beside(arguments.output, text)
  if arguments.output then
    console.expect(model:save(arguments.output))
  end
  return certificate.goal and not certificate.goal.met and 3 or 0
end

---@param arguments table
---@return integer? status
local function run(arguments)
  local options = flags.options(arguments, OPTIONS)
  options.goal = options.goal and goal_from(options.goal)
  options = check.merge(options, labelled.unit_options(arguments, "certify"), { progress = console.progress })
  if arguments.stream or arguments.mpi then
    return streaming.run(arguments, options, loss_for, write)
  end
  local cap = flags.options(arguments, streaming.flags).memory
  local settings = console.checking_usage(certify.settings, check.merge(options, { memory = cap }))
  output.check(arguments.output, several.paths(arguments))
  local data = input.warn(several.read(arguments), not arguments.json and "claim" or nil)
  settings.loss = loss_for(arguments, data)
  collectgarbage()
  return write(arguments, (certify.run(data, settings, { held_bytes = 1024 * collectgarbage("count") })))
end

return {
  declare = function(command)
    command:argument("file", "the data, or - for standard input; several files are one data set"):args("+")
    command:option("--output", "save the model, with its certificate"):argname("<model>")
    command:flag("--json", "print the certificate's fields as JSON")
    command:option("--loss", "the loss (default: that of the kind of answers)"):choices(catalog.names)
    flags.declare(command, "Certificate", check.merge(OPTIONS, labelled.flags))
    flags.declare(command, "More rows than memory holds", streaming.flags)
    flags.declare(command, "Settings of the loss (lists as 1,2,3 and matrices as 0,1;1,0)", flags.loss)
  end,
  run = run,
}
