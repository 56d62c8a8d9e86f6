-- The pacile command. It alone needs argparse, and the library never loads it.
local argparse = require "argparse"
local console = require "pacile.command.console"
local flags = require "pacile.command.flags"

---@class pacile.Subcommand
---@field declare fun(command: table) its arguments and flags, on an argparse command
---@field run fun(arguments: table): integer? 3 if it ran and the verdict is no, as for a goal not met; else 0 or nil
---@field reads_data? false if so, it lacks the flags of the readers
---@field runs_model? false if so, it needs no --structure

---To add a subcommand, write the module of its name and list it here.
local SUMMARIES = {
  { "certify", "Learn a predictor from data files, and bound its loss on new data." },
  { "predict", "Predict each row of a data file, as CSV or JSON Lines." },
  { "evaluate", "Measure a saved model on a data file with labels, and test its certificate." },
  { "compare", "Tell which of two saved models is better, on a data file that neither has seen." },
  { "monitor", "Watch new labelled rows for a contradiction of a model's certificate. An alarm exits with 3." },
  { "report", "Write a page of HTML that explains a model's certificate, and how it does on a data file." },
  { "describe", "Show what a data file or a saved model holds." },
  { "export", "Write a saved model as one file of plain Lua, for any Lua from 5.1 on and LuaJIT." },
}

---@param name string
---@return pacile.Subcommand
local function subcommand(name)
  return (require("pacile.command." .. name))
end

local STATUSES = "The exit status is 0 on success, 1 on failure, 2 on bad usage, 3 when the verdict is no (a goal not "
  .. "met, a certificate contradicted, an alarm), and 130 on Ctrl-C."

---The action of a flag that only prints. argparse's own would exit with 0 even if nothing could be written.
---@param text fun(): string
local function printing(text)
  return function()
    console.print(text())
    console.flush()
    os.exit(0)
  end
end

---@param parser table an argparse parser or command
---@return table parser
local function with_help(parser)
  return parser:add_help { action = printing(function()
    return parser:get_help()
  end) }
end

local function version()
  local info = require("pacile").info()
  return ("pacile %s (%s, %d threads)"):format(info.version, info.blas, info.threads)
end

---Loading a subcommand and declaring its flags is slow, so only those that the line names get that.
---@param words string[]
local function new_parser(words)
  local line = " " .. table.concat(words, " ") .. " "
  local parser = with_help(argparse("pacile", "Prediction with a guarantee.", STATUSES)):command_target("command")
  parser:help_max_width(100):flag("--version", "Show the version and the BLAS in use."):action(printing(version))
  function parser.error(_, message)
    console.stop(message .. "\nSee pacile --help, or pacile COMMAND --help.", 2)
  end
  for _, listed in ipairs(SUMMARIES) do
    local name, declared = listed[1], with_help(parser:command(table.unpack(listed)))
    if line:find(" " .. name .. " ", 1, true) then
      local command = subcommand(name)
      command.declare(declared)
      if command.runs_model ~= false then
        declared:option("--structure", "a Lua file to run, which returns the settings of pacile.loss.structure")
      end
      if command.reads_data ~= false then
        flags.declare(declared, "Reading the file", flags.read)
      end
    end
  end
  return parser
end

---argparse would take the -6 of `--labels -6` for a flag.
---@param words string[]
---@return string[]
local function join_negative_numbers(words)
  local joined = {}
  for _, word in ipairs(words) do
    if word:find("^%-%d") and #joined > 0 and joined[#joined]:find("^%-%-[^=]+$") then
      joined[#joined] = joined[#joined] .. "=" .. word
    else
      joined[#joined + 1] = word
    end
  end
  return joined
end

---@param words string[]
---@return integer status
local function run(words)
  local arguments = new_parser(words):parse(join_negative_numbers(words))
  local status = subcommand(arguments.command).run(arguments)
  console.flush()
  return status or 0
end

---@param problem any
---@return { message: string, status: integer }
local function failure_of(problem)
  if type(problem) == "table" and problem.status then
    return problem
  elseif tostring(problem):find("interrupted!$") then -- the interpreter's error for Ctrl-C
    return { message = "interrupted", status = 130 }
  end
  return { message = tostring(problem), status = 1 }
end

---@param words string[] the command line
---@return integer status one of STATUSES
return function(words)
  local succeeded, outcome = pcall(run, words)
  if succeeded then
    return outcome
  end
  local failure = failure_of(outcome)
  -- A position in Lua source means nothing to someone at a shell.
  console.note((failure.message:gsub("^[^\n]-pacile[^\n:]*:%d+: ", "", 1)))
  return failure.status
end
