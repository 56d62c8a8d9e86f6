/* Runs the script that is its argument on the static library, with no io, no os and no path to search. */
#include <lauxlib.h>
#include <lualib.h>
#include <pacile.h>
#include <stdio.h>

int luaopen_cjson(lua_State *L);

int main(int count, char **words) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  luaL_requiref(L, "cjson", luaopen_cjson, 0);
  pacile_preload(L);
  int failed = count != 2 || luaL_dostring(L, "io, os, package.path, package.cpath = nil, nil, '', ''") ||
               luaL_dofile(L, words[1]);
  if (failed && count == 2)
    (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return failed;
}
