/* pacile.core.calibration: from estimated chances to probabilities. */
#include "core/calibration.h"

#include <string.h>

#include "binding/parts.h"

static pc_calibration check_map(lua_State *L) {
  const pc_matrix *weights = bind_check_dense(L, 2, "the calibration");
  bind_check_shape(L, weights, 1, PC_CALIBRATION_TERMS, "the calibration");
  pc_calibration map = {.exclusive = lua_toboolean(L, 3)};
  memcpy(map.weights, weights->values, sizeof map.weights);
  return map;
}

static int apply(lua_State *L) {
  const pc_matrix *chances = bind_check_dense(L, 1, "the chances");
  pc_calibration map = check_map(L);
  pc_matrix *out = bind_new_dense(L, chances->rows, chances->columns);
  for (size_t i = 0; i < out->rows && out->columns > 0; i++)
    pc_calibrate(&map, pc_row_at(chances, i).values, out->columns, pc_row_at(out, i).values);
  return 1;
}

static int log_odds(lua_State *L) {
  const pc_matrix *chances = bind_check_dense(L, 1, "the chances");
  bool exclusive = lua_toboolean(L, 2);
  double *out = bind_new_dense(L, chances->rows, chances->columns)->values;
  for (size_t k = 0; k < pc_stored(chances); k++)
    out[k] = pc_log_odds(chances->values[k], exclusive);
  return 1;
}

void bind_open_calibration(lua_State *L) {
  static const luaL_Reg functions[] = {{"apply", apply}, {"log_odds", log_odds}, {NULL, NULL}};
  luaL_newlib(L, functions);
}
