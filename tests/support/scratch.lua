-- Temporary folders, files and shell commands for the specs.
local scratch = {}

function scratch.quote(text)
  return "'" .. text:gsub("'", [['\'']]) .. "'"
end

function scratch.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

function scratch.write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
  return path
end

-- Runs a shell command. Returns its standard output, standard error and exit status.
function scratch.run(command)
  local errors_path = os.tmpname()
  local pipe = assert(io.popen(("( %s ) 2>%s"):format(command, scratch.quote(errors_path))))
  local output = pipe:read("a")
  local _, _, status = pipe:close()
  local errors = scratch.read(errors_path)
  os.remove(errors_path)
  return output, errors, status
end

local Folder = {}
Folder.__index = Folder

function Folder:path(name)
  return self.root .. "/" .. name
end

function Folder:write(name, text)
  return scratch.write(self:path(name), text)
end

function Folder:__close()
  os.execute("rm -rf " .. scratch.quote(self.root))
end

-- An empty folder that goes away with its variable: `local folder <close> = scratch.folder()`.
function scratch.folder()
  return setmetatable({ root = scratch.run("mktemp -d"):match("[^\n]+") }, Folder)
end

return scratch
