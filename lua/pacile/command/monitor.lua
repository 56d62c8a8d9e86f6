-- pacile monitor MODEL FILE --state FILE
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local claims = require "pacile.certify.claims"
local console = require "pacile.command.console"
local core = require "pacile.core"
local counted_rows = require "pacile.command.counted_rows"
local digest = require "pacile.data.digest"
local files = require "pacile.support.files"
local fingerprint = require "pacile.model.fingerprint"
local flags = require "pacile.command.flags"
local input = require "pacile.command.input"
local json = require "pacile.support.json"
local labelled = require "pacile.command.labelled"
local models = require "pacile.model"
local monitors = require "pacile.certify.monitor"
local output = require "pacile.command.output"
local predict = require "pacile.model.predict"
local structure = require "pacile.command.structure"

local OPTIONS = {
  alpha = { help = "the chance of ever raising a false alarm (default: 0.05)", shape = "number" },
  goal_only = { help = "watch the goal alone, and let the loss rise", shape = "switch" },
}

---@param model pacile.Model
---@param arguments table
---@param options table
---@return pacile.Monitor
local function resume(model, arguments, options)
  local path = arguments.state
  local status = path and files.status(path)
  options.state = status and status.kind == "file" and console.expect(files.read(path)) or nil
  -- A job may make the file before the first run.
  options.state = options.state ~= "" and options.state or nil
  local monitor, problem = monitors.new(model, options)
  return console.expect(monitor, problem and ("%s: %s"):format(path, problem))
end

---A function that makes a pass over the file. It reads it whole, once, if it is a pipe, or if a batch could part a
---group or a period.
---@param arguments table
---@param model pacile.Model
---@return fun(each: fun(rows: pacile.Data))
local function passes_over(arguments, model)
  local in_batches = model.certificate.unit == "row" and not (arguments.groups or arguments.time)
    and arguments.file ~= "-" and input.is_regular(arguments.file)
  local whole = not in_batches and labelled.read(arguments, model)
  return function(each)
    if whole then
      each(whole)
    else
      labelled.each_batch(arguments, model, each)
    end
  end
end

-- Fewer rows than these may equal those of an earlier run by chance, if the model's own rows repeat.
local FEWEST_RECOGNISED, CHANCE = 20, 1e-3

---@param monitor pacile.Monitor
---@param model pacile.Model
---@param arguments table
---@param options pacile.UnitOptions
---@return string[] warnings
local function feed(monitor, model, arguments, options)
  local state, pass, digests, warnings = models.state(model), passes_over(arguments, model), {}, {}
  pass(function(rows)
    digests[#digests + 1] = digest.rows(rows)
  end)
  local skipped = digests[1] and counted_rows.note(monitors.watch(monitor), core.matrix.stack(digests), function(rows)
    return not arguments.growing and rows < FEWEST_RECOGNISED
      and ((state.fingerprint or {}).repeats or 0) ^ rows > CHANCE
  end) or 0
  if skipped > 0 and not arguments.growing then
    warnings[1] = ("the first %d rows were counted in an earlier run, so they are left out"):format(skipped)
  end
  local before, first_new = 0, nil
  pass(function(rows)
    local new = batch.range(math.max(1, skipped - before + 1), rows:size())
    before = before + rows:size()
    if new[1] then
      rows = rows:select(new)
      monitor:add(rows, options)
      first_new = first_new or predict.examples(state, rows)
    end
  end)
  warnings[#warnings + 1] = first_new and fingerprint.overlap(state.fingerprint, first_new)
  warnings[#warnings + 1] = first_new and claims.warning(model.certificate, first_new)
  return warnings
end

return {
  declare = function(command)
    command:argument("model", "a saved model, with a certificate")
    command:argument("file", "the new rows with labels, in the order in which they came, or - for standard input")
    command:option("--state", "carry on from this file if it exists, and save to it"):argname("<file>")
    command:flag("--growing", "the file is a log that grows, so rows that were counted before are expected")
    command:flag("--json", "print the result as JSON")
    flags.declare(command, "Alarm", check.merge(OPTIONS, labelled.flags))
  end,
  run = function(arguments)
    local options = flags.options(arguments, OPTIONS)
    console.checking_usage(check.settings, "monitor", options, monitors.validators)
    if arguments.growing and not arguments.state then
      console.stop("--growing needs --state", 2)
    end
    output.check(arguments.state, check.merge(input.paths(arguments), { model = arguments.model }), "--state")
    local model = structure.load_model(arguments.model, arguments)
    if not model.certificate then
      console.stop(arguments.model .. " has no certificate to watch")
    end
    local monitor = resume(model, arguments, options)
    local warnings = feed(monitor, model, arguments, labelled.unit_options(arguments, "monitor"))
    if arguments.state then
      console.expect(files.write(arguments.state, monitor:encode()))
    end
    for _, warning in ipairs(warnings) do
      console.note("warning: " .. warning)
    end
    console.print(arguments.json and json.encode { alarm = monitor.alarm, alarm_row = monitor.alarm_row,
      alpha = monitor.alpha, evidence = monitor.evidence, risk = monitor.risk, rows = monitor.rows,
      bound = model.certificate.bound, warnings = warnings } or console.printable(tostring(monitor)))
    return monitor.alarm and 3 or 0
  end,
}
