/* One row to its labels in a single call, for hosts that predict each frame. */
#include "binding/parts.h"
#include "core/vector.h"

enum { WEIGHTS = 1, INTERCEPT, ORIGIN, UPVALUES = ORIGIN };

typedef struct {
  const pc_matrix *weights, *intercept, *origin;
  double *row;
} row_predictor;

/* Cells are pushed in runs, as one pop for each would cost as much as the arithmetic. */
static bool read_row(lua_State *L, const row_predictor *predictor) {
  enum { RUN = LUA_MINSTACK - 4 };
  size_t width = predictor->weights->columns;
  if (!lua_istable(L, 1) || lua_rawlen(L, 1) != width)
    return false;
  for (size_t start = 0; start < width; start += RUN) {
    lua_settop(L, 2);
    for (size_t j = start, end = pc_min_size(start + RUN, width); j < end; j++) {
      if (lua_rawgeti(L, 1, (lua_Integer)j + 1) != LUA_TNUMBER)
        return false;
      predictor->row[j] = lua_tonumber(L, -1) - predictor->origin->values[j];
    }
  }
  return true;
}

/* Returns nothing for a row that is not a full list of finite numbers; the general path then deals with it.
 */
static int predict(lua_State *L) {
  const row_predictor *predictor = lua_touserdata(L, lua_upvalueindex(UPVALUES + 1));
  size_t labels = predictor->weights->rows, width = predictor->weights->columns;
  /* The only allocation comes first, so no finalizer can reuse the buffer under this call. */
  lua_settop(L, 1);
  lua_createtable(L, (int)labels, 0);
  if (!read_row(L, predictor))
    return 0;
  const pc_vector_kernels *vector = pc_vector();
  for (size_t j = 0; j < labels; j++) {
    double margin = vector->dot(predictor->weights->values + j * width, predictor->row, width) +
                    predictor->intercept->values[j];
    if (margin * 0 != 0)
      return 0;
    lua_pushinteger(L, margin > 0);
    lua_rawseti(L, 2, (lua_Integer)j + 1);
  }
  lua_settop(L, 2);
  return 1;
}

static int new_row_predictor(lua_State *L) {
  lua_settop(L, UPVALUES);
  row_predictor parts = {bind_check_dense(L, WEIGHTS, "the weights"),
                         bind_check_dense(L, INTERCEPT, "the intercept"),
                         bind_check_dense(L, ORIGIN, "the origin"), NULL};
  bind_check_shape(L, parts.intercept, 1, parts.weights->rows, "the intercept");
  bind_check_shape(L, parts.origin, 1, parts.weights->columns, "the origin");
  parts.row = bind_new_block(L, sizeof parts, parts.origin->columns * sizeof(double));
  *(row_predictor *)lua_touserdata(L, -1) = parts;
  lua_pushcclosure(L, predict, UPVALUES + 1);
  return 1;
}

void bind_open_row_predictor(lua_State *L) {
  static const luaL_Reg functions[] = {{"new", new_row_predictor}, {NULL, NULL}};
  luaL_newlib(L, functions);
}
