-- pacile monitor MODEL FILE --state FILE
local check = require "pacile.support.check"
local claims = require "pacile.certify.claims"
local console = require "pacile.command.console"
local core = require "pacile.core"
local digest = require "pacile.data.digest"
local files = require "pacile.support.files"
local fingerprint = require "pacile.model.fingerprint"
local flags = require "pacile.command.flags"
local input = require "pacile.command.input"
local json = require "pacile.support.json"
local labelled = require "pacile.command.labelled"
local load = require "pacile.model.load"
local models = require "pacile.model"
local monitors = require "pacile.certify.monitor"
local output = require "pacile.command.output"
local predict = require "pacile.model.predict"

local OPTIONS = { alpha = { help = "the chance of ever raising a false alarm (default: 0.05)", shape = "number" } }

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

---Calls `each` on batches, or on the whole file where a batch could cut a group in two.
---@param arguments table
---@param model pacile.Model
---@param whole any
---@param each fun(rows: pacile.Data)
local function each_part(arguments, model, whole, each)
  if whole then
    return each(labelled.read(arguments, model))
  end
  labelled.each_batch(arguments, model, each)
end

---Follows the digest of a file's rows, to see whether it starts with those of the last run.
---@param last? { rows: integer, digest: integer }
local function new_tracker(last)
  local tracker = { file = { rows = 0, digest = 0 }, repeats = false }
  local function extended(digests)
    return (tracker.file.digest + core.digest.total(digests)) % (1 << 53)
  end
  function tracker.add(rows)
    local digests, left = digest.rows(rows), last and last.rows - tracker.file.rows or 0
    if last and left > 0 and left <= rows:size() then
      tracker.repeats = extended(core.matrix.slice(digests, 1, left)) == last.digest
    end
    tracker.file = { rows = tracker.file.rows + rows:size(), digest = extended(digests) }
  end
  return tracker
end

---@param rows pacile.Data
---@param count integer
---@return pacile.Data?
local function without_first(rows, count)
  local kept = {}
  for row = count + 1, rows:size() do
    kept[#kept + 1] = row
  end
  return count <= 0 and rows or kept[1] and rows:select(kept)
end

---@param model pacile.Model
---@param rows pacile.Data the first new ones
---@param groups? "duplicates"
---@return string[]
local function warnings_about(model, rows, groups)
  local state = models.state(model)
  local aligned = predict.examples(state, rows)
  local warnings = { fingerprint.overlap(state.fingerprint, aligned, digest.rows(aligned)) }
  warnings[#warnings + 1] = not groups and claims.warning(model.certificate, rows) or nil
  return warnings
end

---@param monitor pacile.Monitor
---@param model pacile.Model
---@param arguments table
---@return string[] warnings
local function feed(monitor, model, arguments)
  local watch, groups, warnings = monitors.watch(monitor), labelled.take_groups(arguments), nil
  local last, whole = watch.last_file, groups or arguments.groups or model.certificate.grouped
  local skipped, tracker = 0, new_tracker(last)
  if arguments.growing and last then
    each_part(arguments, model, whole, tracker.add)
    skipped, tracker = tracker.repeats and last.rows or 0, new_tracker(last)
  end
  each_part(arguments, model, whole, function(rows)
    local new = without_first(rows, skipped - tracker.file.rows)
    tracker.add(rows)
    if new then
      monitor:add(new, { groups = groups })
      warnings = warnings or warnings_about(model, new, groups)
    end
  end)
  warnings = warnings or {}
  if tracker.repeats and not arguments.growing then
    warnings[#warnings + 1] = ("the first %d rows are those of the last run, and counting them again can raise a "
      .. "false alarm; for a log that grows, use --growing"):format(last and last.rows)
  end
  watch.last_file = tracker.file.rows > 0 and tracker.file or last
  return warnings
end

return {
  declare = function(command)
    command:argument("model", "a saved model, with a certificate")
    command:argument("file", "the new rows with labels, in the order in which they came, or - for standard input")
    command:option("--state", "carry on from this file if it exists, and save to it"):argname("<file>")
    command:flag("--growing", "the file is a log that grows: skip the rows that the last run read")
    command:flag("--json", "print the result as JSON")
    flags.declare(command, "Alarm", OPTIONS)
  end,
  run = function(arguments)
    local options = flags.options(arguments, OPTIONS)
    console.checking_usage(check.settings, "monitor", options, monitors.rules)
    if arguments.growing and not (arguments.state and arguments.file ~= "-") then
      console.stop("--growing needs --state, and a file that can be read twice", 2)
    end
    output.check(arguments.state, check.merge(input.paths(arguments), { model = arguments.model }), "--state")
    local model = console.expect(load.file(arguments.model))
    if not model.certificate then
      console.stop(arguments.model .. " has no certificate to watch")
    end
    local monitor = resume(model, arguments, options)
    local warnings = feed(monitor, model, arguments)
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
