-- What `luarocks test` runs: the specs, on the Lua that LuaRocks was asked for. Arguments go to make.
local scratch = dofile "tests/support/scratch.lua"

local words = { "make test", "LUA_VERSION=" .. _VERSION:match("%d.*"), "LUA=" .. scratch.lua }
for _, word in ipairs(arg) do
  words[#words + 1] = scratch.quote(word)
end
os.exit(os.execute(table.concat(words, " ")) == true)
