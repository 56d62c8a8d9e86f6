-- The library's way to the file system. Hosts may leave out `io` and `os`, so both are looked up when needed.
local check = require "pacile.support.check"
local compat = require "pacile.support.compat"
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
files.path = check.validator("a file name", function(value)
  return type(value) == "string" and value ~= "" and not value:find("\0", 1, true)
end)

local MOST_LINKS = 40

---The C functions that take a path want an open file too, as proof that the caller has `io`.
---@return file*
local function proof()
  return io.type and io.type(io.stderr) == "file" and io.stderr or assert(io.open("/"))
end

---@param path string|file* a name, whose links are followed, or an open file
---@return pacile.FileStatus? status
---@return string? problem
---@return boolean? absent
function files.status(path)
  if type(path) == "string" then
    return core.file.status(proof(), path)
  end
  return core.file.status(path)
end

---A file to write and read, which goes away when it is closed.
---@param folder string
---@return file*? file
---@return string? problem
function files.temporary(folder)
  return core.file.temporary(proof(), folder)
end

---Whether both are one file, by whatever names.
---@param a string|file*
---@param b string|file*
---@return boolean
function files.same(a, b)
  local first, second = files.status(a), files.status(b)
  return first ~= nil and second ~= nil and first.identity == second.identity
end

---@param path string
---@return string? text
---@return string? problem
function files.read(path)
  local file, problem = io.open(path, "rb")
  if not file then
    return nil, problem
  end
  local text, read_problem = compat.closing(file, file.read, "a")
  if not text then
    return nil, path .. ": " .. read_problem
  end
  return text
end

---@param path string
---@return string folder ending in a slash
local function folder_of(path)
  return path:match("^.*/") or "./"
end

---The name at the end of a chain of links, where there may be no file yet. Nil for a descriptor, as in /dev/fd/3.
---@param path string
---@return string?
local function past_links(path)
  for _ = 1, MOST_LINKS do
    if files.same(folder_of(path), "/dev/fd") then
      return nil
    end
    local target = core.file.read_link(proof(), path)
    if not target then
      break
    end
    path = target:find("^/") and target or folder_of(path) .. target
  end
  return path
end

---@param path string
---@return string? obstacle
local function obstacle_to_writing(path)
  local status, problem, absent = files.status(path)
  if status then
    return status.kind == "folder" and "it is a folder" or not status.writable and "it is read-only" or nil
  elseif not absent then
    return problem
  end
  local folder = folder_of(past_links(path) or path)
  status = files.status(folder)
  return not status and "there is no folder " .. folder
    or status and not status.writable and ("the folder %s is read-only"):format(folder)
    or nil
end

---Finds out beforehand what would keep `files.write` from starting.
---@param path string
---@return boolean? writable
---@return string? problem
function files.can_write(path)
  local obstacle = obstacle_to_writing(path)
  return not obstacle or nil, obstacle and ("can't write %s: %s"):format(path, obstacle)
end

---@param file file*
---@param text string
---@return boolean? written
---@return string? problem
local function write_durably(file, text)
  local written, problem = file:write(text)
  if not written then
    return nil, problem
  end
  return core.file.sync(file)
end

---Like io.open followed by `action`, but a problem does not name the file.
---@param path string
---@param mode openmode
---@param action fun(file: file*, ...): boolean?, string?
---@return boolean? done
---@return string? problem
local function with_file(path, mode, action, ...)
  local file, problem = io.open(path, mode)
  if not file then
    return nil, problem and problem:sub(#path + 3)
  end
  return compat.closing(file, action, ...)
end

---Writes beside the target, and renames.
---@param target string
---@param text string
---@param exists boolean
---@return boolean? written false, with nothing changed, if a new file can't have the target's owner
---@return string? problem
local function replace(target, text, exists)
  local temporary = ("%s.pacile-%s.tmp"):format(folder_of(target), core.file.unique_suffix())
  local function fill(file)
    if exists then
      local owned, problem = with_file(target, "ab", core.file.copy_permissions, file)
      if not owned then
        return owned, problem
      end
    end
    return write_durably(file, text)
  end
  -- Also after an error, such as Ctrl-C. After the rename there is nothing left to remove.
  return compat.closing({ close = function() os.remove(temporary) end }, function()
    local written, problem = with_file(temporary, "wb", fill)
    if written then
      written, problem = os.rename(temporary, target)
    end
    if written then
      -- The new name outlasts a power cut only once its folder is synced. Not every folder can be.
      with_file(folder_of(target), "rb", core.file.sync)
    end
    return written, problem
  end)
end

---@param path string
---@param text string
---@return boolean? written
---@return string? problem
local function write(path, text)
  local status, target = files.status(path), past_links(path)
  if not target then
    -- Through our own stream, the text takes its place among whatever else is printed.
    for _, stream in next, { io.stdout, io.stderr } do
      if io.type and io.type(stream) == "file" and files.same(path, stream) then
        return write_durably(stream, text)
      end
    end
  end
  local obstacle = obstacle_to_writing(path)
  if obstacle then
    return nil, obstacle
  elseif not target then
    return with_file(path, "ab", write_durably, text)
  elseif not status or status.kind == "file" and (files.status(folder_of(target)) or {}).writable then
    local written, problem = replace(target, text, status ~= nil)
    if written ~= false then
      return written, problem
    end
  end
  return with_file(path, "wb", write_durably, text)
end

---Replaces a file's content at once: after any failure, the earlier file is whole. What can't be replaced is written
---in place: a device, a pipe, a file in a read-only folder, and a file that would lose its owner.
---@param path string
---@param text string
---@return boolean? written
---@return string? problem
function files.write(path, text)
  local written, problem = write(path, text)
  if not written then
    return nil, ("can't write %s: %s"):format(path, problem)
  end
  return true
end

return files
