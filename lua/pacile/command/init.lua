-- The pacile command. It alone needs argparse, and the library never loads it.
local argparse = require "argparse"
local console = require "pacile.command.console"
local flags = require "pacile.command.flags"

---@class pacile.Subcommand
---@field declare fun(command: table) its arguments and flags, on an argparse command
---@field run fun(arguments: table): integer? the exit status, 0 by default
---@field reads_data? false if so, it lacks the flags of the readers

---To add a subcommand, write the module of its name and list it here.
local SUMMARIES = {
  { "certify", "Learn a predictor from data files, and bound its loss on new data." },
  { "predict", "Predict each row of a data file, as CSV or JSON Lines." },
  { "evaluate", "Measure a saved model on a data file with labels, and test its certificate." },
  { "compare", "Tell which of two saved models is better, on a data file that neither has seen." },
  { "monitor", "Watch new labelled rows for a contradiction of a model's certificate. An alarm exits with 1." },
  { "describe", "Show what a data file or a saved model holds." },
  { "export", "Write a saved model as one file of plain Lua, for any Lua from 5.1 on and LuaJIT." },
}

---@param name string
---@return pacile.Subcommand
local function subcommand(name)
  return (require("pacile.command." .. name))
end

---Loading a subcommand and declaring its flags is slow, so only those that the line names get that.
---@param words string[]
local function new_parser(words)
  local line = " " .. table.concat(words, " ") .. " "
  local parser = argparse("pacile", "Structured prediction with a guarantee."):command_target("command")
  parser:help_max_width(100):flag("--version", "Show the version and the BLAS in use."):action(function()
    local info = require("pacile").info()
    console.print(("pacile %s (%s, %d threads)"):format(info.version, info.blas, info.threads))
    os.exit(0)
  end)
  for _, listed in ipairs(SUMMARIES) do
    local name, declared = listed[1], parser:command(table.unpack(listed))
    if line:find(" " .. name .. " ", 1, true) then
      local command = subcommand(name)
      command.declare(declared)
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
  local parsed, arguments = new_parser(words):pparse(join_negative_numbers(words))
  if not parsed then
    console.stop(arguments .. "\nSee pacile --help, or pacile COMMAND --help.", 2)
  end
  local status = subcommand(arguments.command).run(arguments)
  console.flush()
  return status or 0
end

---@param words string[] the command line
---@return integer status 0, 1 on failure, or 2 on bad usage
return function(words)
  local succeeded, outcome = pcall(run, words)
  if succeeded then
    return outcome
  end
  local failure = outcome --[[@as any]]
  local stop = type(failure) == "table" and failure.status and failure or { message = tostring(failure), status = 1 }
  -- A position in Lua source means nothing to someone at a shell.
  console.note((stop.message:gsub("^[^\n]-pacile[^\n:]*:%d+: ", "", 1)))
  return stop.status
end
