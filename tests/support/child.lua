-- Runs Lua code in a child process, under the interpreter that runs the specs.
local scratch = require "tests.support.scratch"

-- The child's `signal(name)` sends a signal to the child itself.
local PRELUDE = [[
local pacile, tour = require "pacile", require "tests.support.tour"
local function signal(name, delay)
  return io.popen(("sleep %s; kill -%s $PPID"):format(delay or 0, name))
end
]]

-- Returns the child's standard output, standard error and exit status. `limits` is shell code to run before it.
return function(code, limits)
  local command = ("%s -e %s"):format(scratch.lua, scratch.quote(PRELUDE .. code))
  return scratch.run(("%s; %s; exit"):format(limits or ":", command))
end
