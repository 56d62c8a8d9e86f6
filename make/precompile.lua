-- Writes the module that preloads the library as bytecode. Its arguments are the sources' paths, from "lua/".
-- Only the command uses it: compiling the sources would take a third of a short run.
local lines = {}
for index, path in ipairs(arg) do
  local file <close> = assert(io.open(path, "rb"))
  local inside = assert(path:match("^lua/(.*)"))
  local name = inside:gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", ".")
  local bytecode = string.dump(assert(load(file:read("a"), "@" .. inside, "t")))
  lines[index] = ("package.preload[%q] = function(...) return load(%q)(...) end"):format(name, bytecode)
end
assert(io.stdout:write(string.dump(assert(load(table.concat(lines, "\n"))), true)))
