/* pacile.core.trees, and the helpers of its files. */
#include <string.h>

#include "binding/matrix.h"
#include "binding/parts.h"
#include "binding/trees/trees.h"

pc_arena bind_open_arena(lua_State *L, pc_arena measured, const char *what) {
  bind_check_room(L, measured.used, what);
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

pc_link bind_check_link(lua_State *L, int index) {
  static const char *const names[] = {"identity", "logistic", "softmax", "exponential", NULL};
  return (pc_link)luaL_checkoption(L, index, NULL, names);
}

static int apply_link(lua_State *L) {
  pc_link link = bind_check_link(L, 1);
  const pc_matrix *scores = bind_check_dense(L, 2, "the scores");
  pc_matrix *means = bind_check_writable(L, 3, "the means");
  bind_check_shape(L, means, scores->rows, scores->columns, "the means");
  pc_link_rows(link, scores, means->values);
  lua_settop(L, 3);
  return 1;
}

static int link_exactly(lua_State *L) {
  pc_link link = bind_check_link(L, 1);
  pc_matrix *means = bind_push_copy(L, bind_check_matrix(L, 2, "the scores"), false);
  for (size_t i = 0; i < means->rows; i++)
    pc_link_row(link, means->values + i * means->columns, means->columns);
  return 1;
}

void bind_open_trees(lua_State *L) {
  static const luaL_Reg functions[] = {{"link", apply_link}, {"link_exactly", link_exactly}, {NULL, NULL}};
  luaL_newlib(L, functions);
  bind_add_binning(L);
  bind_add_ensemble(L);
  bind_add_grove(L);
  bind_add_grower(L);
}
