-- Writes the module that holds the command's bytecode. Its arguments are the library's sources, from "lua/".
-- Compiling the sources would take over a third of a short run.
--
-- The module proper is only an index, so that a run reads no more than it needs. After it in the file, where Lua's
-- loader does not look, lie each source and its bytecode. bin/pacile uses that only while the source is still the same.
local paths = {}
for _, path in ipairs(arg) do
  paths[#paths + 1] = { path = path, inside = assert(path:match("^lua/(.*)")) }
end
local argparse = package.searchpath("argparse", package.path)
paths[#paths + 1] = argparse and { path = argparse, inside = "argparse.lua" }

local entries, contents, from_end = {}, {}, 0
for index = #paths, 1, -1 do
  local file, inside = assert(io.open(paths[index].path, "rb")), paths[index].inside
  local source = file:read("a")
  file:close()
  local name = inside:gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", ".")
  local bytecode = string.dump(assert(load(source, "@" .. inside, "t")))
  contents[index], from_end = source .. bytecode, from_end + #source + #bytecode
  entries[index] = ("[%q] = { %d, %d, %d },"):format(name, from_end, #source, #bytecode)
end
local index = string.dump(assert(load("return {" .. table.concat(entries) .. "}")), true)
assert(io.stdout:write(index, table.concat(contents)))
