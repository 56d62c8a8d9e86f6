-- Writes the module that holds the library's bytecode. Its arguments are the sources' paths, from "lua/".
-- Only the command uses it: compiling the sources would take a third of a short run. Each module's source is kept
-- beside its bytecode, which bin/pacile uses only while the file on the disk is still the same.
local lines = {}
for index, path in ipairs(arg) do
  local file = assert(io.open(path, "rb"))
  local source, inside = file:read("a"), assert(path:match("^lua/(.*)"))
  file:close()
  local name = inside:gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", ".")
  local bytecode = string.dump(assert(load(source, "@" .. inside, "t")))
  lines[index] = ("[%q] = { source = %q, bytecode = %q },"):format(name, source, bytecode)
end
assert(io.stdout:write(string.dump(assert(load("return {" .. table.concat(lines, "\n") .. "}")), true)))
