/* One row to its labels in a single call, for hosts that predict each frame. */
#include <math.h>

#include "binding/parts.h"
#include "binding/plain_row.h"
#include "core/vector.h"

/* The arguments of `new`, which become the method's upvalues. */
enum { WEIGHTS = 1, INTERCEPT, ORIGIN, SCORE_SIZE, SCORE_SLOPE, ROW_NAMES, MODEL, GENERAL_METHOD, PREDICTOR };
/* The method's stack. */
enum { SELF = 1, ROW, LABELS };

typedef struct {
  const pc_matrix *weights, *intercept, *origin;
  double *row;
  double score_size, score_slope; /* no score exceeds size + slope · ‖row − origin‖ */
} row_predictor;

static bool read_row(lua_State *L, const row_predictor *predictor) {
  size_t width = predictor->weights->columns;
  if (!bind_read_plain_row(L, ROW, lua_upvalueindex(ROW_NAMES), predictor->row, width))
    return false;
  lua_settop(L, LABELS);
  pc_vector()->add_scaled(predictor->row, predictor->origin->values, -1, width);
  return true;
}

/* Fails for a row so near a tie that pc_round_rows could decide it. */
static bool write_labels(lua_State *L, const row_predictor *predictor) {
  size_t labels = predictor->weights->rows, width = predictor->weights->columns;
  const pc_vector_kernels *vector = pc_vector();
  double too_close =
      0x1p-22 * (predictor->score_size + predictor->score_slope * pc_norm(predictor->row, width));
  for (size_t j = 0; j < labels; j++) {
    double margin = vector->dot(predictor->weights->values + j * width, predictor->row, width) +
                    predictor->intercept->values[j];
    if (!(fabs(margin) > too_close) || isinf(margin))
      return false;
    lua_pushinteger(L, margin > 0);
    lua_rawseti(L, LABELS, (lua_Integer)j + 1);
  }
  return true;
}

/* Anything but a full row of finite numbers, well clear of a tie, goes to the general method. */
static int predict_one(lua_State *L) {
  const row_predictor *predictor = lua_touserdata(L, lua_upvalueindex(PREDICTOR));
  lua_settop(L, ROW);
  /* The only allocations come first, so no finalizer can reuse the buffer under this call. */
  lua_createtable(L, (int)predictor->weights->rows, 0);
  if (lua_rawequal(L, SELF, lua_upvalueindex(MODEL)) && read_row(L, predictor) &&
      write_labels(L, predictor)) {
    lua_settop(L, LABELS);
    return 1;
  }
  lua_settop(L, ROW);
  lua_pushvalue(L, lua_upvalueindex(GENERAL_METHOD));
  lua_insert(L, 1);
  lua_call(L, ROW, LUA_MULTRET);
  return lua_gettop(L);
}

static int new_row_predictor(lua_State *L) {
  double score_size = luaL_checknumber(L, SCORE_SIZE), score_slope = luaL_checknumber(L, SCORE_SLOPE);
  lua_settop(L, GENERAL_METHOD);
  row_predictor parts = {bind_check_dense(L, WEIGHTS, "the weights"),
                         bind_check_dense(L, INTERCEPT, "the intercept"),
                         bind_check_dense(L, ORIGIN, "the origin"),
                         NULL,
                         score_size,
                         score_slope};
  bind_check_shape(L, parts.intercept, 1, parts.weights->rows, "the intercept");
  bind_check_shape(L, parts.origin, 1, parts.weights->columns, "the origin");
  parts.row = bind_new_block(L, sizeof parts, parts.origin->columns * sizeof(double));
  *(row_predictor *)lua_touserdata(L, -1) = parts;
  lua_pushcclosure(L, predict_one, PREDICTOR);
  return 1;
}

void bind_open_row_predictor(lua_State *L) {
  static const luaL_Reg functions[] = {{"new", new_row_predictor}, {NULL, NULL}};
  luaL_newlib(L, functions);
}
