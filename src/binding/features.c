/* The work per cell of the feature steps and kernels. */
#include "binding/matrix.h"
#include "binding/parts.h"
#include "core/columns.h"
#include "core/kernel.h"

static const double *optional_row(lua_State *L, int index, size_t columns, const char *what) {
  if (lua_isnoneornil(L, index))
    return NULL;
  const pc_matrix *row = bind_check_dense(L, index, what);
  bind_check_shape(L, row, 1, columns, what);
  return row->values;
}

static int summarize(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "x");
  double *work = bind_scratch(L, x->columns, 4 * sizeof *work);
  pc_column_summary summary;
  summary.mean = bind_new_dense(L, 1, x->columns)->values;
  summary.spread = bind_new_dense(L, 1, x->columns)->values;
  summary.nonzero = bind_new_dense(L, 1, x->columns)->values;
  pc_summarize_columns(x, summary, work);
  bool finite = pc_all_finite(summary.mean, x->columns) && pc_all_finite(summary.spread, x->columns);
  bind_check_status(L, finite ? PC_OK : PC_NOT_FINITE, "measuring the columns");
  return 3;
}

/* A shift keeps x sparse only if every row stores the columns that it moves. */
static bool stays_sparse(const pc_matrix *x, const double *shift) {
  if (!pc_is_sparse(x) || !shift)
    return pc_is_sparse(x);
  size_t moved_columns = 0, moved_cells = 0;
  for (size_t j = 0; j < x->columns; j++)
    moved_columns += shift[j] != 0;
  for (size_t k = 0; k < pc_stored(x); k++)
    moved_cells += shift[x->column[k]] != 0 && x->values[k] != 0;
  return moved_cells == (uint64_t)moved_columns * x->rows;
}

static int rescale(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "x");
  const double *shift = optional_row(L, 2, x->columns, "the shift"),
               *divisor = optional_row(L, 3, x->columns, "the divisor");
  pc_rescale_columns(bind_push_copy(L, x, stays_sparse(x, shift)), shift, divisor);
  return 1;
}

static int fill_missing(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "x"), *fill = bind_check_dense(L, 2, "the fill");
  bind_check_shape(L, fill, 1, x->columns, "the fill");
  pc_fill_missing(bind_push_copy(L, x, pc_is_sparse(x)), fill->values);
  return 1;
}

static int mark_missing(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "x"), *markers = bind_check_dense(L, 2, "the markers");
  bind_check_shape(L, markers, 1, x->columns, "the markers");
  if (pc_find_markers(x, markers->values, false) > 0)
    pc_find_markers(bind_push_copy(L, x, pc_is_sparse(x)), markers->values, true);
  else
    lua_settop(L, 1);
  return 1;
}

static int normalize(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "x");
  pc_normalize_rows(bind_push_copy(L, x, pc_is_sparse(x)));
  return 1;
}

static int round_rows(lua_State *L) {
  pc_round_rows(bind_check_writable(L, 1, "the scores"));
  lua_settop(L, 1);
  return 1;
}

static const double *push_squared_norms(lua_State *L, const pc_matrix *x) {
  double *squares = bind_scratch(L, x->rows, sizeof *squares);
  pc_row_squared_norms(x, squares);
  return squares;
}

static int rbf(lua_State *L) {
  bool lower = lua_isnoneornil(L, 4);
  const pc_matrix *a = bind_check_matrix(L, 3, "a"), *b = lower ? a : bind_check_matrix(L, 4, "b");
  double gamma = bind_check_finite(L, 2, "gamma");
  const double *row_squares = push_squared_norms(L, a), *column_squares = push_squared_norms(L, b);
  pc_matrix *dots = bind_check_writable(L, 1, "the dot products");
  bind_check_shape(L, dots, a->rows, b->rows, "the dot products");
  pc_rbf_kernel(dots, row_squares, column_squares, gamma, lower);
  lua_settop(L, 1);
  return 1;
}

static int polynomial(lua_State *L) {
  pc_matrix *dots = bind_check_writable(L, 1, "the dot products");
  double gamma = bind_check_finite(L, 2, "gamma"), offset = bind_check_finite(L, 3, "offset");
  pc_polynomial_kernel(dots, gamma, offset, bind_check_size(L, 4, 1, PC_MAX_SIDE, "degree"),
                       lua_toboolean(L, 5));
  lua_settop(L, 1);
  return 1;
}

void bind_open_features(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"summarize", summarize},   {"rescale", rescale},           {"fill_missing", fill_missing},
      {"normalize", normalize},   {"round_rows", round_rows},     {"rbf", rbf},
      {"polynomial", polynomial}, {"mark_missing", mark_missing}, {NULL, NULL}};
  luaL_newlib(L, functions);
}
