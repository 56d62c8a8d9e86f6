/* Sums, norms and extremes. */
#include <math.h>

#include "binding/matrix.h"

static const pc_matrix *check_filled(lua_State *L, const char *what) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self");
  if (x->rows == 0 || x->columns == 0)
    bind_error(L, "an empty matrix has no %s", what);
  return x;
}

static int sum(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self");
  lua_pushnumber(L, pc_sum(x->values, pc_stored(x)));
  return 1;
}

static int mean(lua_State *L) {
  const pc_matrix *x = check_filled(L, "mean");
  lua_pushnumber(L, pc_sum(x->values, pc_stored(x)) / ((double)x->rows * (double)x->columns));
  return 1;
}

static int norm(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self");
  lua_pushnumber(L, pc_norm(x->values, pc_stored(x)));
  return 1;
}

/* A NaN wins, as it does in a sum. */
static int push_extreme(lua_State *L, const pc_matrix *x, double sign) {
  size_t stored = pc_stored(x);
  double best = stored < (uint64_t)x->rows * x->columns ? 0 : -INFINITY;
  bool has_nan = false;
  for (size_t k = 0; k < stored; k++) {
    best = sign * x->values[k] > best ? sign * x->values[k] : best;
    has_nan |= isnan(x->values[k]);
  }
  lua_pushnumber(L, has_nan ? NAN : sign * best + 0.0);
  return 1;
}

static int minimum(lua_State *L) {
  return push_extreme(L, check_filled(L, "minimum"), -1);
}

static int maximum(lua_State *L) {
  return push_extreme(L, check_filled(L, "maximum"), 1);
}

static int count_nonzero(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)pc_count_nonzero(bind_check_matrix(L, 1, "self")));
  return 1;
}

static int dot(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self"), *other = bind_check_matrix(L, 2, "the other matrix");
  bind_check_shape(L, other, x->rows, x->columns, "the other matrix");
  if (!pc_is_sparse(x) && !pc_is_sparse(other)) {
    lua_pushnumber(L, pc_row_dot((pc_row){pc_stored(x), x->values, NULL}, other->values));
    return 1;
  }
  double total = 0;
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    for (size_t k = 0; k < row.count; k++)
      total += row.values[k] * pc_get(other, i, pc_column_of(row, k));
  }
  lua_pushnumber(L, total);
  return 1;
}

static int column_sums(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self");
  pc_column_sums(x, bind_new_dense(L, 1, x->columns)->values);
  return 1;
}

static int column_means(lua_State *L) {
  const pc_matrix *x = check_filled(L, "means");
  double *means = bind_new_dense(L, 1, x->columns)->values;
  pc_column_sums(x, means);
  for (size_t j = 0; j < x->columns; j++)
    means[j] /= (double)x->rows;
  return 1;
}

static int push_row_reduction(lua_State *L, double (*reduce)(const double *, size_t)) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self");
  double *out = bind_new_dense(L, x->rows, 1)->values;
  for (size_t i = 0; i < x->rows; i++)
    out[i] = reduce(pc_row_at(x, i).values, pc_row_at(x, i).count);
  return 1;
}

static int row_sums(lua_State *L) {
  return push_row_reduction(L, pc_sum);
}

static int row_norms(lua_State *L) {
  return push_row_reduction(L, pc_norm);
}

void bind_add_matrix_reductions(lua_State *L) {
  static const luaL_Reg methods[] = {{"sum", sum},
                                     {"mean", mean},
                                     {"norm", norm},
                                     {"min", minimum},
                                     {"max", maximum},
                                     {"count_nonzero", count_nonzero},
                                     {"dot", dot},
                                     {"column_sums", column_sums},
                                     {"column_means", column_means},
                                     {"row_sums", row_sums},
                                     {"row_norms", row_norms},
                                     {NULL, NULL}};
  bind_register_type(L, BIND_MATRIX, methods);
}
