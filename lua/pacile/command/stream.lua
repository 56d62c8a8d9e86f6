-- What `pacile certify` does with --stream or --mpi.
local certify = require "pacile.certify"
local check = require "pacile.support.check"
local communicator = require "pacile.support.communicator"
local console = require "pacile.command.console"
local flags = require "pacile.command.flags"
local output = require "pacile.command.output"
local several = require "pacile.command.several_files"

local streaming = {}

---@type table<string, pacile.Flag>
streaming.flags = {
  stream = { help = "read the files in a few passes, and never hold them in memory", shape = "switch" },
  memory = { help = "the most to use, in megabytes or such as 2GB (default with --stream: 400)", shape = "number" },
  sample_rows = { help = "stream: the most rows on which the model is chosen (default: 50000)", shape = "number" },
  mpi = { help = "stream, and share the work among the processes that mpirun started", shape = "switch" },
}

---@param options table
---@param given? pacile.Model to certify again
---@param is_stream? boolean
---@return table
function streaming.settings(options, given, is_stream)
  return given and console.checking_usage(certify.model_settings, given, options, is_stream)
    or console.checking_usage(certify.settings, options, is_stream)
end

---@param arguments table
---@param options table
---@param leads boolean
---@param given? pacile.Model
---@return table settings
local function prepare(arguments, options, leads, given)
  local read = check.merge(given and certify.read_options(given) or {}, flags.for_reader(arguments))
  local settings = streaming.settings(check.merge(options, { read = read }, flags.options(arguments, streaming.flags)),
    given, true)
  for _, path in ipairs(arguments.file) do
    if path == "-" then
      console.stop("--stream reads the rows several times, so it needs files, not standard input", 2)
    end
  end
  output.check(leads and arguments.output or nil, several.paths(arguments))
  settings.progress = leads and settings.progress or nil
  return settings
end

---Every rank runs this, and only the leader writes anything.
---@param arguments table
---@param options table those of pacile.certify
---@param loss_for fun(arguments: table, data: pacile.Data): pacile.Loss
---@param write fun(arguments: table, model: pacile.Model): integer?
---@param given? pacile.Model to certify again
---@return integer? status
function streaming.run(arguments, options, loss_for, write, given)
  local comm = communicator.new(arguments.mpi)
  comm:share_cores()
  local succeeded, outcome = pcall(function()
    local settings = comm:run(function()
      return prepare(arguments, options, comm.rank == 0, given)
    end)
    local model = console.expect(certify.run(arguments.file, settings, {
      comm = comm,
      loss_name = arguments.loss,
      loss_for = not given and function(sample)
        return loss_for(arguments, sample)
      end or nil,
      model = given,
      warn = function(warnings)
        for _, warning in ipairs(comm.rank == 0 and warnings or {}) do
          console.note("warning: " .. warning)
        end
      end,
    }))
    return comm.rank == 0 and write(arguments, model) or nil
  end)
  if succeeded then
    return outcome
  end
  -- mpirun ends the job when any rank fails, so the others leave the failing to the one that says why.
  return comm.rank > 0 and comm.has_shared_failure and 0 or error(outcome, 0)
end

return streaming
