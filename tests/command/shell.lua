-- A folder in which to run shell lines, where PACILE stands for the command.
local scratch = require "tests.support.scratch"

local COMMAND = scratch.lua .. " " .. scratch.quote(scratch.run("pwd"):match("[^\n]+") .. "/bin/pacile")

return function()
  local folder = scratch.folder()
  function folder.run(words)
    return scratch.run(("cd %s || exit; %s"):format(scratch.quote(folder.root), (words:gsub("PACILE", COMMAND))))
  end
  function folder.succeed(words)
    local output, errors, status = folder.run(words)
    assert(status == 0, errors)
    return output
  end
  return folder
end
