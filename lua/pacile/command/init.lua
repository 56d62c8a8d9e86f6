-- The pacile command. It alone needs argparse, and the library never loads it.
local argparse = require "argparse"
local console = require "pacile.command.console"
local flags = require "pacile.command.flags"

---@class pacile.Subcommand
---@field name string
---@field summary string
---@field declare fun(command: table) its arguments and flags, on an argparse command
---@field run fun(arguments: table): integer? the exit status, 0 by default
---@field reads_data? false if so, it lacks the flags of the readers

---To add a subcommand, write its module and list it here.
---@type pacile.Subcommand[]
local COMMANDS = {
  (require "pacile.command.certify"),
  (require "pacile.command.predict"),
  (require "pacile.command.evaluate"),
  (require "pacile.command.compare"),
  (require "pacile.command.monitor"),
  (require "pacile.command.describe"),
  (require "pacile.command.export"),
}

---Declaring flags is slow, so only the commands that the line names get theirs.
---@param words string[]
local function new_parser(words)
  local line = " " .. table.concat(words, " ") .. " "
  local parser = argparse("pacile", "Structured prediction with a guarantee."):command_target("command")
  parser:help_max_width(100):flag("--version", "Show the version and the BLAS in use."):action(function()
    local info = require("pacile").info()
    console.print(("pacile %s (%s, %d threads)"):format(info.version, info.blas, info.threads))
    os.exit(0)
  end)
  for _, command in ipairs(COMMANDS) do
    local declared = parser:command(command.name, command.summary)
    if line:find(" " .. command.name .. " ", 1, true) then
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
  local status
  for _, command in ipairs(COMMANDS) do
    if command.name == arguments.command then
      status = command.run(arguments)
    end
  end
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
