-- Writes the command as the rock installs it. Its arguments are the interpreter and the rock's own folder.
-- LuaRocks's own wrapper would look for modules in the current folder before bin/pacile could stop it.
local START = [[
#!%s
-- The modules are in the tree that holds this file or, if this is a link, in the one where it was installed.
for _, commands in ipairs { arg[0]:match("^(.*)/") or ".", %q } do
  local function inside(templates)
    return (templates:gsub("[@#]", { ["@"] = commands .. "/..", ["#"] = _VERSION:match("%%d.*") }))
  end
  local path = inside("@/share/lua/#/?.lua;@/share/lua/#/?/init.lua;")
  if package.searchpath("pacile", path) then
    package.path, package.cpath = path .. package.path, inside("@/lib/lua/#/?.so;@/lib64/lua/#/?.so;") .. package.cpath
    break
  end
end

]]
local _, command = assert(io.open("bin/pacile")):read("l", "a")
assert(io.stdout:write(START:format(arg[1], (arg[2]:match("^(.*)/lib[^/]*/luarocks/") or arg[2]) .. "/bin"), command))
