-- Temporary folders, files and shell commands for the specs.
local scratch = {}

function scratch.quote(text)
  return "'" .. text:gsub("'", [['\'']]) .. "'"
end

local first = -1
while arg and arg[first - 1] do
  first = first - 1
end

-- The interpreter that is running, as a word for the shell.
scratch.lua = scratch.quote(arg and arg[first] or "lua" .. _VERSION:match("%d.*"))

function scratch.read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("a")
  file:close()
  return text
end

function scratch.write(path, text)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text):close())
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

function Folder:close()
  os.execute("rm -rf " .. scratch.quote(self.root))
end
Folder.__close, Folder.__gc = Folder.close, Folder.close

local folders = {}

-- An empty folder that goes away when it or the state is closed.
function scratch.folder()
  folders[#folders + 1] = setmetatable({ root = scratch.run("mktemp -d"):match("[^\n]+") }, Folder)
  return folders[#folders]
end

return scratch
