-- The files that the command writes.
local console = require "pacile.command.console"
local files = require "pacile.support.files"

local output = {}

---Stops before any work if the file can't be written, or if writing it would destroy an input.
---@param path? string
---@param inputs table<any, string> the files that are read; "-" is standard input
---@param flag? string "--output" by default
function output.check(path, inputs, flag)
  if not path then
    return
  elseif not files.path.accepts(path) then
    console.stop((flag or "--output") .. " must be a file name", 2)
  end
  -- A terminal or a socket can be both read and written.
  local status = files.status(path)
  for _, name in next, status and status.kind == "file" and inputs or {} do
    if files.same(path, name == "-" and io.stdin or name) then
      console.stop(("%s %s would overwrite the input, %s"):format(flag or "--output", path,
        name == "-" and "which is on standard input" or name), 2)
    end
  end
  console.expect(files.can_write(path))
end

---Prints a result, on standard error if standard output is to carry the file.
---@param path? string
---@param text string
function output.print_beside(path, text)
  if path and files.same(path, io.stdout) and not files.same(path, "/dev/null") then
    console.flush()
    io.stderr:write(text, "\n")
  else
    console.print(text)
  end
end

return output
