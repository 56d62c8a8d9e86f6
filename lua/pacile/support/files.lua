-- The library's way to the file system. Hosts may leave out `io` and `os`, so both are looked up when needed.
local check = require "pacile.support.check"
local core = require "pacile.core"

local files = {}

---Raises unless the `io` and `os` libraries are there.
---@param what string the function that needs them
function files.require_access(what)
  if not (io and io.open and os and os.rename and os.remove) then
    check.fail("%s needs Lua's io and os libraries, which this host has left out", what)
  end
end

---A zero byte would silently end the name.
files.path = check.rule("a file name", function(value)
  return type(value) == "string" and value ~= "" and not value:find("\0", 1, true)
end)

---@param path string
---@return string? text
---@return string? problem
function files.read(path)
  local file <close>, problem = io.open(path, "rb")
  if not file then
    return nil, problem
  end
  local text, read_problem = file:read("a")
  if not text then
    return nil, path .. ": " .. read_problem
  end
  return text
end

---@param path string
---@param text string
---@param earlier? file* the file whose permissions the new one takes
---@return boolean? written
---@return string? problem
local function write_durably(path, text, earlier)
  local file <close>, problem = io.open(path, "wb")
  if not file then
    return nil, problem and problem:sub(#path + 3)
  end
  if earlier then
    core.file.copy_permissions(earlier, file)
  end
  local written, write_problem = file:write(text)
  if not written then
    return nil, write_problem
  end
  return core.file.sync(file)
end

---Replaces a file's content at once: after any failure, the earlier file is whole.
---@param path string
---@param text string
---@return boolean? written
---@return string? problem
function files.write(path, text)
  local earlier <close> = io.open(path, "r+b")
  local target = path --[[@as string?]]
  if earlier then
    target = core.file.regular_target(earlier, path)
  end
  local written, problem
  if target then
    local temporary = ("%s.%s.tmp"):format(target, core.file.unique_suffix())
    -- Also after an error, such as Ctrl-C. After the rename there is nothing left to remove.
    local _ <close> = setmetatable({}, { __close = function() os.remove(temporary) end })
    written, problem = write_durably(temporary, text, earlier)
    if written then
      written, problem = os.rename(temporary, target)
    end
  else
    -- A device or a pipe must be written to, not replaced.
    written, problem = write_durably(path, text)
  end
  if not written then
    return nil, ("can't write %s: %s"):format(path, problem)
  end
  return true
end

return files
