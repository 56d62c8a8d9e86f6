-- pacile certify FILE...
local catalog = require "pacile.loss.catalog"
local certify = require "pacile.certify"
local check = require "pacile.support.check"
local console = require "pacile.command.console"
local flags = require "pacile.command.flags"
local input = require "pacile.command.input"
local labelled = require "pacile.command.labelled"
local models = require "pacile.model"
local output = require "pacile.command.output"
local rules = require "pacile.model.rules"
local several = require "pacile.command.several_files"
local streaming = require "pacile.command.stream"
local structure = require "pacile.command.structure"

local OPTIONS = {
  delta = { help = "the chance that the bound is wrong (default: 0.05)", shape = "number" },
  seed = { help = "fixes the random split; choose it before you look at a result (default: 1)", shape = "number" },
  method = { help = "holdout, progressive or pac_bayes (default: holdout)" },
  kernel = { help = "auto, linear or rbf (default: auto)" },
  model_size = { help = "the most megabytes that the saved model may take", shape = "number" },
  held_share = { help = "the share of rows to measure on (default: from the size and method)", shape = "number" },
  goal = { help = "coverage=0.95, or error=0.02, or any of recall=0.9,precision=0.9,fpr=0.01; exits with 3 if not met",
    repeats = true },
  positive = { help = "the class that a threshold is for (default: the rarest)" },
  stages = { help = "progressive: how many models to learn (default: 10)", shape = "number" },
  prior_share = { help = "pac_bayes: the share of rows to learn the prior from (default: 0.5)", shape = "number" },
  per_label = { help = "also bound each label's error rate", shape = "switch" },
}

---@param text string such as "recall=0.9,fpr=0.01"
---@return table
local function goal_from(text)
  local levels = {}
  for part in (text .. ","):gmatch("(.-),") do
    local name, level = part:match("^%s*([%w_-]+)%s*=%s*(.-)%s*$")
    name = name == "fpr" and "false_positive_rate" or name and name:gsub("-", "_")
    if not name or levels[name] then
      console.stop("--goal must be a name and a level, such as recall=0.9, not " .. text, 2)
    end
    levels[name] = tonumber(level) or level
  end
  return levels
end

---@param arguments table
---@param data pacile.Data
---@return pacile.Loss
local function loss_for(arguments, data)
  if arguments.structure then
    return structure.loss(arguments) --[[@as pacile.Loss]]
  end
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

---The model of --model. Its goals join the options, so that they get a new threshold.
---@param arguments table
---@param options table
---@return pacile.Model
local function saved_model(arguments, options)
  local extra = check.merge(flags.options(arguments, flags.loss), { loss = arguments.loss, seed = options.seed,
    method = options.method, kernel = options.kernel, held_share = options.held_share, stages = options.stages,
    prior_share = options.prior_share, model_size = options.model_size })
  if next(extra) then
    console.stop(("--model does not go with --%s"):format((tostring(check.sorted_keys(extra)[1]):gsub("_", "-"))), 2)
  end
  local model = structure.load_model(arguments.model, arguments)
  local state = models.state(model)
  if state.rule and not options.goal then
    options.goal = {}
    for _, own in ipairs(rules.goals(state.rule)) do
      options.goal[own.name] = own.asked
    end
  end
  if state.rule and state.rule.positive and not (options.goal.coverage or options.goal.error) then
    options.positive = options.positive or (state.schema.classes or {})[state.rule.positive] or state.rule.positive
  end
  return model
end

---@param arguments table
---@return integer? status
local function run(arguments)
  local options = flags.options(arguments, OPTIONS)
  -- Under any other loss, a file's own queries are the groups of its records.
  arguments.query = arguments.query or arguments.loss and not catalog.on_items[arguments.loss] and "false" or nil
  options.goal = options.goal[1] and goal_from(table.concat(options.goal, ","))
  options = check.merge(options, labelled.unit_options(arguments, "certify"), { progress = console.progress })
  if arguments.structure and (arguments.loss or next(flags.options(arguments, flags.loss))) then
    console.stop("--structure is the loss, so it goes with neither --loss nor a loss's settings", 2)
  end
  local given = arguments.model and saved_model(arguments, options)
  if arguments.stream or arguments.mpi then
    options.loss = not given and structure.loss(arguments) or nil
    return streaming.run(arguments, options, loss_for, write, given)
  end
  local cap = flags.options(arguments, streaming.flags).memory
  local settings = streaming.settings(check.merge(options, { memory = cap }), given)
  output.check(arguments.output, several.paths(arguments))
  local data = input.warn(several.read(arguments, given and certify.read_options(given)),
    not arguments.json and "claim" or nil)
  data = given and certify.rows_for(given, data) or data
  settings.loss = settings.loss or loss_for(arguments, data)
  collectgarbage()
  return write(arguments, (certify.run(data, settings, { held_bytes = 1024 * collectgarbage("count"), model = given })))
end

return {
  declare = function(command)
    command:argument("file", "the data, or - for standard input; several files are one data set"):args("+")
    command:option("--output", "save the model, with its certificate"):argname("<model>")
    command:option("--model", "certify this saved model on fresh rows, and fit its threshold anew"):argname("<model>")
    command:flag("--json", "print the certificate's fields as JSON")
    command:option("--loss", "the loss (default: that of the kind of answers)"):choices(catalog.names)
    flags.declare(command, "Certificate", check.merge(OPTIONS, labelled.flags))
    flags.declare(command, "Another model's outputs, and subgroups", flags.outputs)
    flags.declare(command, "More rows than memory holds", streaming.flags)
    flags.declare(command, "Settings of the loss (lists as 1,2,3 and matrices as 0,1;1,0)", flags.loss)
  end,
  run = run,
}
