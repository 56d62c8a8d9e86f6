/* The ridge estimator userdata: a fitted affine map, after an optional function of the rows (a kernel's). */
#include "binding/parts.h"
#include "core/product.h"

static const char ESTIMATOR[] = "pacile.estimator";
enum { WEIGHTS = 1, INTERCEPT, LAMBDA, ROW_MAP, USER_VALUES = ROW_MAP };

static int new_estimator(lua_State *L) {
  lua_settop(L, USER_VALUES);
  const pc_matrix *weights = bind_check_dense(L, WEIGHTS, "the weights");
  bind_check_shape(L, bind_check_dense(L, INTERCEPT, "the intercept"), 1, weights->rows, "the intercept");
  bind_freeze(L, WEIGHTS);
  bind_freeze(L, INTERCEPT);
  bind_new_object(L, 0, USER_VALUES, ESTIMATOR);
  for (int slot = 1; slot <= USER_VALUES; slot++) {
    lua_pushvalue(L, slot);
    lua_setiuservalue(L, -2, slot);
  }
  return 1;
}

static const pc_matrix *push_part(lua_State *L, int slot) {
  lua_getiuservalue(L, 1, slot);
  return bind_check_dense(L, -1, "the estimator's part");
}

static int scores(lua_State *L) {
  luaL_checkudata(L, 1, ESTIMATOR);
  lua_settop(L, 2);
  bind_check_cells(L, 2, "x");
  if (lua_getiuservalue(L, 1, ROW_MAP) != LUA_TNIL) {
    lua_insert(L, 2);
    lua_call(L, 1, 1);
  }
  const pc_matrix *x = bind_check_matrix(L, 2, "x"), *weights = push_part(L, WEIGHTS),
                  *intercept = push_part(L, INTERCEPT);
  bind_check_shape(L, x, x->rows, weights->columns, "x");
  pc_matrix *out = bind_new_dense(L, x->rows, weights->rows);
  for (size_t i = 0; i < x->rows; i++)
    pc_copy_row(intercept, 0, out, i);
  pc_multiply(x, weights, PC_TRANSPOSE_B | PC_ACCUMULATE, out);
  bind_check_status(L, pc_all_finite(out->values, pc_stored(out)) ? PC_OK : PC_NOT_FINITE, "scores");
  return 1;
}

static int get_field(lua_State *L) {
  static const char *const fields[] = {[WEIGHTS] = "weights", [INTERCEPT] = "intercept", [LAMBDA] = "lambda"};
  luaL_checkudata(L, 1, ESTIMATOR);
  lua_settop(L, 2);
  for (int slot = WEIGHTS; slot <= LAMBDA; slot++) {
    lua_pushstring(L, fields[slot]);
    if (lua_rawequal(L, 2, -1)) {
      lua_getiuservalue(L, 1, slot);
      return 1;
    }
    lua_pop(L, 1);
  }
  lua_gettable(L, lua_upvalueindex(1));
  return 1;
}

void bind_open_estimator(lua_State *L) {
  static const luaL_Reg methods[] = {{"scores", scores}, {"__index", get_field}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"new", new_estimator}, {NULL, NULL}};
  bind_register_type(L, ESTIMATOR, methods);
  luaL_newlib(L, functions);
}
