/* Each function takes (chances, weights, exclusive, ...). */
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

/* measure(chances, weights, exclusive, truth): the log loss, its gradient and its Hessian. */
static int measure(lua_State *L) {
  const pc_matrix *chances = bind_check_dense(L, 1, "the chances"), *truth = bind_check_dense(L, 4, "y");
  pc_calibration map = check_map(L);
  bind_check_shape(L, truth, chances->rows, chances->columns, "y");
  double *work = bind_scratch(L, chances->columns, sizeof *work);
  pc_calibration_fit fit = {0};
  for (size_t i = 0; i < chances->rows && chances->columns > 0; i++)
    pc_add_calibration_row(&map, pc_row_at(chances, i).values, pc_row_at(truth, i).values, chances->columns,
                           work, &fit);
  lua_pushnumber(L, fit.loss);
  memcpy(bind_new_dense(L, 1, PC_CALIBRATION_TERMS)->values, fit.gradient, sizeof fit.gradient);
  memcpy(bind_new_dense(L, PC_CALIBRATION_TERMS, PC_CALIBRATION_TERMS)->values, fit.hessian,
         sizeof fit.hessian);
  return 3;
}

void bind_open_calibration(lua_State *L) {
  static const luaL_Reg functions[] = {{"apply", apply}, {"measure", measure}, {NULL, NULL}};
  luaL_newlib(L, functions);
}
