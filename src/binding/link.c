/* pacile.core.link: from scores to estimates of the targets' means. */
#include "binding/link.h"

#include "binding/matrix.h"
#include "binding/parts.h"

pc_link bind_check_link(lua_State *L, int index) {
  static const char *const names[] = {"identity", "logistic", "softmax", "exponential", "squared", NULL};
  int option = luaL_checkoption(L, index, NULL, names);
  /* A linear model names its link after its loss. */
  return option > PC_EXPONENTIAL ? PC_IDENTITY : (pc_link)option;
}

static int apply_link(lua_State *L) {
  pc_link link = bind_check_link(L, 1);
  const pc_matrix *scores = bind_check_dense(L, 2, "the scores");
  int result = lua_isnoneornil(L, 3) ? 2 : 3;
  pc_matrix *means = bind_check_writable(L, result, "the means");
  bind_check_shape(L, means, scores->rows, scores->columns, "the means");
  pc_link_rows(link, scores, means->values);
  lua_settop(L, result);
  return 1;
}

static int link_exactly(lua_State *L) {
  pc_link link = bind_check_link(L, 1);
  pc_matrix *means = bind_push_copy(L, bind_check_matrix(L, 2, "the scores"), false);
  for (size_t i = 0; i < means->rows; i++)
    pc_link_row(link, means->values + i * means->columns, means->columns);
  return 1;
}

void bind_open_link(lua_State *L) {
  static const luaL_Reg functions[] = {{"apply", apply_link}, {"exactly", link_exactly}, {NULL, NULL}};
  luaL_newlib(L, functions);
}
