/* pacile.core: the private C module under the Lua library. */
#include <string.h>

#include "binding/parts.h"
#include "core/number_format.h"

static int precedes(lua_State *L) {
  size_t a_length = 0, b_length = 0;
  const char *a = luaL_checklstring(L, 1, &a_length), *b = luaL_checklstring(L, 2, &b_length);
  int order = memcmp(a, b, pc_min_size(a_length, b_length));
  lua_pushboolean(L, order < 0 || (order == 0 && a_length < b_length));
  return 1;
}

static int format_number(lua_State *L) {
  static const char *const styles[] = {"f", "g", NULL};
  char text[PC_NUMBER_TEXT_SIZE];
  double value = luaL_checknumber(L, 1);
  if (!lua_isnoneornil(L, 2)) {
    int precision = (int)bind_check_size(L, 3, 0, PC_MAX_PRECISION, "the precision");
    pc_format_number(value, *styles[luaL_checkoption(L, 2, NULL, styles)], precision, text);
    lua_pushstring(L, text);
  } else if (lua_isinteger(L, 1)) {
    lua_pushfstring(L, "%I", lua_tointeger(L, 1));
  } else {
    bind_number_text(L, value);
  }
  return 1;
}

static int check_memory(lua_State *L) {
  bind_check_memory(L, luaL_checknumber(L, 1), luaL_checkstring(L, 2));
  return 0;
}

__attribute__((visibility("default"))) int luaopen_pacile_core(lua_State *L) {
  static const luaL_Reg functions[] = {{"precedes", precedes},
                                       {"format_number", format_number},
                                       {"check_memory", check_memory},
                                       {"was_out_of_memory", bind_was_out_of_memory},
                                       {NULL, NULL}};
  static const struct {
    const char *name;
    void (*open)(lua_State *L);
  } parts[] = {
      {"matrix", bind_open_matrix},
      {"bound", bind_open_bound},
      {"file", bind_open_file},
      {"gaussian", bind_open_gaussian},
      {"loss", bind_open_loss},
      {"metrics", bind_open_metrics},
      {"objective", bind_open_objective},
      {"program", bind_open_program},
      {"parser", bind_open_parser},
      {"ranks", bind_open_ranks},
      {"read", bind_open_read},
      {"rng", bind_open_rng},
      {"calibration", bind_open_calibration},
      {"chain", bind_open_chain},
      {"codec", bind_open_codec},
      {"copies", bind_open_copies},
      {"digest", bind_open_digest},
      {"estimator", bind_open_estimator},
      {"features", bind_open_features},
      {"gibbs", bind_open_gibbs},
      {"lambdas", bind_open_lambdas},
      {"linear", bind_open_linear},
      {"link", bind_open_link},
      {"runtime", bind_open_runtime},
      {"solvers", bind_open_solvers},
      {"sweep", bind_open_sweep},
      {"text", bind_open_text},
      {"trees", bind_open_trees},
  };
  luaL_newlib(L, functions);
  bind_add_error_functions(L);
  for (size_t k = 0; k < sizeof parts / sizeof *parts; k++) {
    parts[k].open(L);
    lua_setfield(L, -2, parts[k].name);
  }
  bind_publish_interface(L);
  return 1;
}
