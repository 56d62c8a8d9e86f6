-- Writes the C file that carries the Lua sources in libpacile.a. Its arguments are their paths, from "lua/".
local rows = {}
print "#include <pacile.h>\n#include <string.h>\n\nint luaopen_pacile_core(lua_State *L);\n"
for index, path in ipairs(arg) do
  local file = assert(io.open(path, "rb"))
  local bytes = file:read("a"):gsub(".", function(byte)
    return byte:byte() .. (byte == "\n" and ",\n" or ",")
  end)
  file:close()
  local inside = assert(path:match("^lua/(.*)"))
  local name = inside:gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", ".")
  print(("static const unsigned char text_%d[] = {%s};"):format(index, bytes))
  rows[index] = ('{"%s", "@%s", text_%d, sizeof text_%d},'):format(name, inside, index, index)
end

-- Errors point at the user's line by skipping the chunks whose names start with the library's folder.
print([[
static const struct {
  const char *name, *chunk_name;
  const unsigned char *text;
  size_t size;
} MODULES[] = {
]] .. table.concat(rows, "\n") .. [[

};

static int load_module(lua_State *L) {
  lua_Integer k = lua_tointeger(L, lua_upvalueindex(1));
  if (luaL_loadbufferx(L, (const char *)MODULES[k].text, MODULES[k].size, MODULES[k].chunk_name, "t") != LUA_OK)
    return lua_error(L);
  lua_pushstring(L, MODULES[k].name);
  lua_call(L, 1, 1);
  return 1;
}

/* An exported model is joined from some of the sources. */
static int source_of(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  for (size_t k = 0; k < sizeof MODULES / sizeof *MODULES; k++) {
    if (strcmp(MODULES[k].name, name) == 0) {
      lua_pushlstring(L, (const char *)MODULES[k].text, MODULES[k].size);
      return 1;
    }
  }
  return 0;
}

int pacile_preload(lua_State *L) {
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushcfunction(L, luaopen_pacile_core);
  lua_setfield(L, -2, "pacile.core");
  lua_pushcfunction(L, source_of);
  lua_setfield(L, -2, "pacile.sources");
  for (size_t k = 0; k < sizeof MODULES / sizeof *MODULES; k++) {
    lua_pushinteger(L, (lua_Integer)k);
    lua_pushcclosure(L, load_module, 1);
    lua_setfield(L, -2, MODULES[k].name);
  }
  lua_pop(L, 1);
  return 0;
}]])
