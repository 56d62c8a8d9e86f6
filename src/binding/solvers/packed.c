/* Packed weights, held as a string. */
#include "core/solvers/packed.h"

#include "binding/solvers/solvers.h"
#include "core/solvers/weights.h"

/* Returns the features' bytes, the row of units, and the intercept. */
static int pack(lua_State *L) {
  const pc_matrix *weights = bind_check_dense(L, 1, "the weights");
  if (weights->rows == 0)
    bind_error(L, "the weights have no intercept");
  pc_matrix features = pc_row_range(weights, 0, weights->rows - 1);
  size_t size = features.rows * (1 + features.columns);
  unsigned char *bytes = bind_scratch(L, size, 1);
  double *units = bind_new_dense(L, 1, features.columns)->values;
  bind_check_cells(L, 1, "the matrix of weights");
  pc_pack_weights(&features, bytes, units);
  lua_pushlstring(L, (const char *)bytes, size);
  lua_insert(L, -2);
  pc_copy_row(weights, features.rows, bind_new_dense(L, 1, features.columns), 0);
  return 3;
}

static int packed_scores(lua_State *L) {
  enum { X = 1, BYTES, UNITS, INTERCEPT };
  size_t size = 0;
  const pc_matrix *x = bind_check_matrix(L, X, "x"), *units = bind_check_dense(L, UNITS, "the units"),
                  *intercept = bind_check_dense(L, INTERCEPT, "the intercept");
  const unsigned char *bytes = (const unsigned char *)luaL_checklstring(L, BYTES, &size);
  size_t outputs = units->columns;
  bind_check_shape(L, units, 1, outputs, "the units");
  bind_check_shape(L, intercept, 1, outputs, "the intercept");
  if (size != (uint64_t)x->columns * (1 + outputs))
    bind_error(L, "the packed weights are not for %zu features and %zu outputs", x->columns, outputs);
  pc_matrix *scores = bind_new_dense(L, x->rows, outputs);
  for (size_t i = 0; i < x->rows; i++) {
    double *sums = pc_row_at(scores, i).values;
    pc_sum_packed(pc_row_at(x, i), bytes, outputs, sums);
    for (size_t k = 0; k < outputs; k++)
      sums[k] = sums[k] * units->values[k] + intercept->values[k];
  }
  return 1;
}

void bind_add_packed_weights(lua_State *L) {
  static const luaL_Reg functions[] = {{"pack", pack}, {"packed_scores", packed_scores}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
