/* The linear algebra under ridge regression. A Gram matrix here is its lower triangle. */
#include <string.h>

#include "binding/matrix.h"
#include "binding/parts.h"
#include "core/columns.h"
#include "core/gram.h"
#include "core/leave_out.h"
#include "core/product.h"
#include "core/solve.h"
#include "core/tridiagonal.h"
#include "core/vector.h"

static pc_matrix *check_square(lua_State *L, int index) {
  pc_matrix *a = bind_check_writable(L, index, "the Gram matrix");
  bind_check_shape(L, a, a->rows, a->rows, "the Gram matrix");
  return a;
}

static void check_solved(lua_State *L, pc_status status) {
  if (status == PC_SINGULAR)
    bind_error(
        L, "the ridge system is singular to working precision: raise lambda, or standardize the features");
  bind_check_status(L, status, "the ridge solver");
}

static int origin(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "x");
  double *work = bind_scratch(L, x->columns, 2 * sizeof *work);
  pc_find_origin(x, bind_new_dense(L, 1, x->columns)->values, work);
  return 1;
}

static int gram(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "x");
  const pc_matrix *transposed = pc_is_sparse(x) ? bind_push_transpose(L, x) : NULL;
  pc_matrix *out = bind_new_zeros(L, x->rows, x->rows);
  if (transposed)
    pc_add_sparse_gram(x, transposed, out);
  else
    pc_add_row_gram(x, out);
  return 1;
}

typedef struct {
  const pc_matrix *x, *targets;
  const double *origin; /* NULL for zero */
  pc_matrix *gram, *cross, *target_sums;
  pc_backoff *backoff;
} moments;

/* A column of ones beside the targets makes the same product give the column sums of x. */
static void add_cross(const moments *sums, const pc_matrix *block, size_t first, double *buffer) {
  size_t width = sums->targets->columns;
  pc_matrix padded = pc_dense(block->rows, width + 1, buffer);
  for (size_t i = 0; i < block->rows; i++) {
    double *row = buffer + i * (width + 1);
    memcpy(row, sums->targets->values + (first + i) * width, width * sizeof *buffer);
    row[width] = 1;
  }
  pc_strided ones = {buffer + width, 0, width + 1}, targets = {buffer, width + 1, 1};
  pc_vector()->multiply(ones, targets, block->rows, true, sums->target_sums);
  pc_multiply_in_run(&padded, block, PC_TRANSPOSE_A | PC_ACCUMULATE, sums->cross, sums->backoff);
}

/* Blocks stay in the cache between their two products, and a shift copies one block, never all of x. */
static void add_moments(lua_State *L, const moments *sums, size_t first, size_t count) {
  pc_matrix rows = pc_row_range(sums->x, first, count);
  size_t block_rows = pc_min_size(pc_column_gram_rows(rows.columns), count);
  bool sparse = pc_is_sparse(&rows);
  if (sparse && sums->origin) {
    rows = *bind_push_copy(L, &rows, true);
    pc_rescale_columns(&rows, sums->origin, NULL);
  }
  if (sparse)
    pc_add_sparse_gram(bind_push_transpose(L, &rows), &rows, sums->gram);
  double *buffer = bind_scratch(L, block_rows, (sums->targets->columns + 1) * sizeof *buffer);
  double *shifted =
      !sparse && sums->origin ? bind_scratch(L, block_rows, rows.columns * sizeof *shifted) : NULL;
  for (size_t start = 0; start < count; start += block_rows) {
    pc_matrix block = pc_row_range(&rows, start, pc_min_size(block_rows, count - start));
    if (shifted) {
      block.values = memcpy(shifted, block.values, pc_stored(&block) * sizeof *shifted);
      pc_rescale_columns(&block, sums->origin, NULL);
    }
    if (!sparse)
      pc_add_column_gram(&block, sums->gram, sums->backoff);
    add_cross(sums, &block, first + start, buffer);
    bind_poll(L);
  }
}

static int accumulate(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 4, "x"), *targets = bind_check_dense(L, 5, "the targets");
  const pc_matrix *from = bind_check_dense(L, 6, "the origin");
  moments sums = {x,
                  targets,
                  pc_count_nonzero(from) > 0 ? from->values : NULL,
                  check_square(L, 1),
                  bind_check_writable(L, 2, "the cross sums"),
                  bind_check_writable(L, 3, "the target sums"),
                  &(pc_backoff){0}};
  bind_check_shape(L, targets, x->rows, targets->columns, "the targets");
  bind_check_shape(L, from, 1, x->columns, "the origin");
  bind_check_shape(L, sums.gram, x->columns, x->columns, "the Gram matrix");
  bind_check_shape(L, sums.cross, targets->columns + 1, x->columns, "the cross sums");
  bind_check_shape(L, sums.target_sums, 1, targets->columns, "the target sums");
  size_t first = bind_check_size(L, 7, 1, x->rows, "the first row");
  add_moments(L, &sums, first - 1, bind_check_size(L, 8, first, x->rows, "the last row") + 1 - first);
  return 0;
}

static int add_outer(lua_State *L) {
  const pc_matrix *left = bind_check_dense(L, 2, "the left row"),
                  *right = bind_check_dense(L, 3, "the right row");
  pc_matrix *out = bind_check_writable(L, 1, "the matrix");
  bind_check_shape(L, left, 1, out->rows, "the left row");
  bind_check_shape(L, right, 1, out->columns, "the right row");
  double factor = luaL_checknumber(L, 4);
  for (size_t i = 0; i < out->rows; i++)
    pc_add_row(pc_row_at(right, 0), factor * left->values[i], out->values + i * out->columns);
  lua_settop(L, 1);
  return 1;
}

static int mirror(lua_State *L) {
  pc_matrix *a = check_square(L, 1);
  for (size_t i = 0; i < a->rows; i++)
    for (size_t j = 0; j < i; j++)
      a->values[j * a->rows + i] = a->values[i * a->rows + j];
  lua_settop(L, 1);
  return 1;
}

static int trace(lua_State *L) {
  const pc_matrix *a = bind_check_matrix(L, 1, "the matrix");
  double sum = 0;
  for (size_t i = 0; i < pc_min_size(a->rows, a->columns); i++)
    sum += pc_get(a, i, i);
  lua_pushnumber(L, sum);
  return 1;
}

static int cholesky(lua_State *L) {
  pc_matrix *a = check_square(L, 1);
  double shift = luaL_checknumber(L, 2);
  for (size_t i = 0; i < a->rows; i++)
    a->values[i * a->rows + i] += shift;
  check_solved(L, pc_cholesky(a));
  lua_settop(L, 1);
  return 1;
}

static int triangular_solve(lua_State *L) {
  const pc_matrix *factor = bind_check_dense(L, 1, "the factor");
  pc_matrix *sides = bind_check_writable(L, 2, "the right sides");
  bind_check_shape(L, factor, sides->columns, sides->columns, "the factor");
  pc_triangular_solve(factor, lua_toboolean(L, 3), sides);
  lua_settop(L, 2);
  return 1;
}

static int tridiagonalize(lua_State *L) {
  pc_matrix *a = check_square(L, 1);
  double *work = bind_scratch(L, a->rows, PC_TRIDIAGONAL_WORK_ROWS * sizeof *work);
  pc_matrix *bands = bind_new_dense(L, 2, a->rows);
  for (size_t step = 0; step < pc_tridiagonal_steps(a->rows); step++) {
    check_solved(L, pc_tridiagonal_step(a, bands, work, step));
    bind_poll(L);
  }
  return 1;
}

static const pc_matrix *check_bands(lua_State *L, size_t size) {
  const pc_matrix *bands = bind_check_dense(L, 1, "the bands");
  bind_check_shape(L, bands, 2, size, "the bands");
  return bands;
}

static int tridiagonal_factor(lua_State *L) {
  double shift = luaL_checknumber(L, 2);
  const pc_matrix *bands = check_bands(L, bind_check_dense(L, 1, "the bands")->columns);
  check_solved(L, pc_tridiagonal_factor(bind_push_copy(L, bands, false), shift));
  return 1;
}

static int tridiagonal_solve(lua_State *L) {
  const pc_matrix *sides = bind_check_matrix(L, 2, "the right sides"), *factor = check_bands(L, sides->rows);
  pc_tridiagonal_solve(factor, bind_push_copy(L, sides, false));
  return 1;
}

static int tridiagonal_forms(lua_State *L) {
  const pc_matrix *vectors = bind_check_dense(L, 2, "the vectors"), *factor = check_bands(L, vectors->rows);
  double *work = bind_scratch(L, vectors->columns, sizeof *work);
  pc_tridiagonal_forms(factor, vectors, bind_new_dense(L, 1, vectors->columns)->values, work);
  return 1;
}

/* leave_groups_out(factor, vectors, w, is_dual, rows, sizes, residuals, divisors) solves those rows'
 * residuals in place, and sets their divisors to 1. */
static int leave_groups_out(lua_State *L) {
  enum { VECTORS = 2, W, IS_DUAL, ROWS, SIZES, RESIDUALS, DIVISORS };
  lua_settop(L, DIVISORS);
  const pc_matrix *vectors = bind_check_dense(L, VECTORS, "the vectors"), *w = bind_check_dense(L, W, "w");
  pc_matrix *residuals = bind_check_writable(L, RESIDUALS, "the residuals"),
            *divisors = bind_check_writable(L, DIVISORS, "the divisors");
  size_t columns = vectors->columns, listed = 0, total = 0, cells = 2 * columns;
  bind_check_shape(L, w, 1, columns, "w");
  bind_check_shape(L, residuals, residuals->rows, columns, "the residuals");
  bind_check_shape(L, divisors, 1, columns, "the divisors");
  pc_left_out groups = {check_bands(L, vectors->rows), vectors, w->values,
                        .is_dual = lua_toboolean(L, IS_DUAL)};
  groups.rows = bind_check_indices(L, ROWS, columns, &listed, "a row");
  size_t *sizes = bind_check_indices(L, SIZES, listed, &groups.count, "a group's size");
  for (size_t k = 0; k < groups.count; k++) {
    total += ++sizes[k]; /* indices come less 1 */
    cells += sizes[k] * sizes[k];
  }
  if (total != listed)
    bind_error(L, "the groups' sizes must add up to their rows");
  groups.sizes = sizes;
  pc_leave_groups_out(&groups, residuals,
                      memset(bind_scratch(L, cells, sizeof(double)), 0, cells * sizeof(double)));
  for (size_t k = 0; k < listed; k++)
    divisors->values[groups.rows[k]] = 1;
  return 0;
}

/* targets − (residuals / divisors)ᵀ: the residuals come by columns, as the thin product is faster that way.
 */
static int leave_one_out(lua_State *L) {
  const pc_matrix *targets = bind_check_dense(L, 1, "the targets"),
                  *residuals = bind_check_dense(L, 2, "the residuals");
  const pc_matrix *divisors = bind_check_dense(L, 3, "the divisors");
  size_t rows = targets->rows, width = targets->columns;
  bind_check_shape(L, residuals, width, rows, "the residuals");
  bind_check_shape(L, divisors, 1, rows, "the divisors");
  double *out = bind_new_dense(L, rows, width)->values, squared_error = 0;
  for (size_t i = 0; i < rows; i++) {
    double inverse = 1 / divisors->values[i];
    for (size_t j = 0; j < width; j++) {
      double residual = residuals->values[j * rows + i] * inverse;
      out[i * width + j] = targets->values[i * width + j] - residual;
      squared_error += residual * residual;
    }
  }
  check_solved(L, pc_all_finite(out, rows * width) ? PC_OK : PC_SINGULAR);
  lua_pushnumber(L, squared_error / (double)rows);
  return 2;
}

void bind_open_linear(lua_State *L) {
  static const luaL_Reg functions[] = {{"origin", origin},
                                       {"gram", gram},
                                       {"accumulate", accumulate},
                                       {"add_outer", add_outer},
                                       {"mirror", mirror},
                                       {"trace", trace},
                                       {"cholesky", cholesky},
                                       {"triangular_solve", triangular_solve},
                                       {"tridiagonalize", tridiagonalize},
                                       {"tridiagonal_factor", tridiagonal_factor},
                                       {"tridiagonal_solve", tridiagonal_solve},
                                       {"tridiagonal_forms", tridiagonal_forms},
                                       {"leave_groups_out", leave_groups_out},
                                       {"leave_one_out", leave_one_out},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
}
