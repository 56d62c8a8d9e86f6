/* pacile.core.trees, and the helpers of its files. */
#include <string.h>

#include "binding/parts.h"
#include "binding/trees/trees.h"

pc_arena bind_open_arena(lua_State *L, pc_arena measured, const char *what) {
  bind_check_memory(L, measured.used, what);
  char *block = memset(bind_new_block(L, 0, (size_t)measured.used), 0, (size_t)measured.used);
  lua_setiuservalue(L, -2, BIND_ARRAYS);
  return (pc_arena){block, 0};
}

void bind_keep(lua_State *L, int index, int user_value) {
  lua_pushvalue(L, index);
  lua_setiuservalue(L, -2, user_value);
}

void *bind_check_object(lua_State *L, int index, const char *type) {
  void *object = luaL_testudata(L, index, type);
  if (!object)
    bind_error(L, "expected a %s, not %s", type, luaL_typename(L, index));
  return object;
}

pc_bytes bind_check_bytes(lua_State *L, int index) {
  size_t length = 0;
  const uint8_t *bytes = (const uint8_t *)luaL_checklstring(L, index, &length);
  return (pc_bytes){bytes, bytes + length, false};
}

void bind_open_trees(lua_State *L) {
  lua_newtable(L);
  bind_add_binning(L);
  bind_add_ensemble(L);
  bind_add_forest(L);
  bind_add_grower(L);
  bind_add_tree_parts(L);
}
