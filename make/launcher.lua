-- The start of the command as the rock installs it: it finds the modules in the tree that holds this file, past any
-- links. LuaRocks's own wrapper would look for modules in the current folder before bin/pacile could stop it.
do
  local resolver = assert(io.popen("command -p readlink -f -- '" .. arg[0]:gsub("'", [['\'']]) .. "'"))
  local tree = (resolver:read("a"):match("^(.*)/") or error("readlink can't find " .. arg[0])) .. "/.."
  resolver:close()
  local function inside(templates)
    return (templates:gsub("[@#]", { ["@"] = tree, ["#"] = _VERSION:match("%d.*") }))
  end
  package.path = inside("@/share/lua/#/?.lua;@/share/lua/#/?/init.lua;") .. package.path
  package.cpath = inside("@/lib/lua/#/?.so;@/lib64/lua/#/?.so;") .. package.cpath
end

