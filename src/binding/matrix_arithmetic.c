/* Operators, products and solves. */
#include <math.h>

#include "binding/matrix.h"
#include "core/product.h"
#include "core/solve.h"

static void add_matrix(pc_matrix *target, const pc_matrix *other, double factor) {
  if (!pc_is_sparse(other)) {
    pc_add_scaled(target->values, other->values, factor, pc_stored(other));
    return;
  }
  for (size_t i = 0; i < other->rows; i++)
    pc_add_row(pc_row_at(other, i), factor, target->values + i * target->columns);
}

static int push_scaled(lua_State *L, int index, double factor) {
  const pc_matrix *x = bind_check_matrix(L, index, "the operand");
  pc_matrix *out = bind_push_copy(L, x, pc_is_sparse(x));
  pc_scale(out->values, factor, pc_stored(out));
  return 1;
}

/* first + sign · second, where one of the two may be a number. */
static int push_sum(lua_State *L, double sign) {
  lua_settop(L, 2);
  bool number_first = lua_type(L, 1) == LUA_TNUMBER;
  pc_matrix *out = bind_push_copy(L, bind_check_matrix(L, number_first ? 2 : 1, "the operand"), false);
  if (number_first || lua_type(L, 2) == LUA_TNUMBER) {
    double number = lua_tonumber(L, number_first ? 1 : 2);
    for (size_t k = 0; k < pc_stored(out); k++)
      out->values[k] = number_first ? number + sign * out->values[k] : out->values[k] + sign * number;
    return 1;
  }
  const pc_matrix *other = bind_check_matrix(L, 2, "the second operand");
  bind_check_shape(L, other, out->rows, out->columns, "the second operand");
  add_matrix(out, other, sign);
  return 1;
}

static int add(lua_State *L) {
  return push_sum(L, 1);
}

static int subtract(lua_State *L) {
  return push_sum(L, -1);
}

static int negate(lua_State *L) {
  return push_scaled(L, 1, -1);
}

/* A long product goes by blocks of a's rows, each of a fraction of a second. */
static void multiply_in_blocks(lua_State *L, const pc_matrix *a, const pc_matrix *b, int how,
                               pc_matrix *out) {
  const double block_operations = 1e10, least_rows = 512;
  double blocks = (double)pc_stored(a) * (double)out->columns / block_operations;
  if (blocks <= 1) {
    pc_multiply(a, b, how, out);
    return;
  }
  size_t block_rows = (size_t)fmax(least_rows, ceil((double)a->rows / ceil(blocks)));
  for (size_t first = 0; first < a->rows; first += block_rows) {
    pc_matrix left = pc_row_range(a, first, pc_min_size(block_rows, a->rows - first));
    if (how == PC_TRANSPOSE_A) {
      pc_matrix right = pc_row_range(b, first, left.rows);
      pc_multiply(&left, &right, first > 0 ? how | PC_ACCUMULATE : how, out);
    } else {
      pc_matrix part = pc_row_range(out, first, left.rows);
      pc_multiply(&left, b, how, &part);
    }
    bind_poll(L);
  }
}

static int push_product(lua_State *L, int how) {
  const pc_matrix *a = bind_check_matrix(L, 1, "the first factor"),
                  *b = bind_check_matrix(L, 2, "the second factor");
  bool transpose_a = how & PC_TRANSPOSE_A, transpose_b = how & PC_TRANSPOSE_B;
  size_t rows = transpose_a ? a->columns : a->rows, inner = transpose_a ? a->rows : a->columns;
  size_t b_rows = transpose_b ? b->columns : b->rows, columns = transpose_b ? b->rows : b->columns;
  if (inner != b_rows)
    bind_error(L, "can't multiply a matrix of shape %zu x %zu by one of %zu x %zu", rows, inner, b_rows,
               columns);
  /* Sparse rows combine whole rows of b, so laying b out that way repays its copy. */
  double lookups = (double)pc_stored(a) * (pc_is_sparse(b) ? 16 * (double)b->rows : 1);
  if (transpose_b && pc_is_sparse(a) && lookups > (double)inner) {
    b = bind_push_transpose(L, b);
    how = PC_PLAIN;
  }
  multiply_in_blocks(L, a, b, how, bind_new_dense(L, rows, columns));
  return 1;
}

static int multiply(lua_State *L) {
  if (lua_type(L, 1) == LUA_TNUMBER)
    return push_scaled(L, 2, bind_check_finite(L, 1, "the factor"));
  if (lua_type(L, 2) == LUA_TNUMBER)
    return push_scaled(L, 1, bind_check_finite(L, 2, "the factor"));
  return push_product(L, PC_PLAIN);
}

static int product(lua_State *L) {
  static const char *const transposed[] = {"neither", "a", "b", NULL};
  static const int how[] = {PC_PLAIN, PC_TRANSPOSE_A, PC_TRANSPOSE_B};
  return push_product(L, how[luaL_checkoption(L, 3, "neither", transposed)]);
}

static int divide(lua_State *L) {
  double divisor = bind_check_finite(L, 2, "the divisor");
  if (divisor == 0)
    bind_error(L, "can't divide a matrix by zero");
  const pc_matrix *x = bind_check_matrix(L, 1, "the dividend");
  pc_matrix *out = bind_push_copy(L, x, pc_is_sparse(x));
  for (size_t k = 0; k < pc_stored(out); k++)
    out->values[k] /= divisor;
  return 1;
}

static int equal(lua_State *L) {
  const pc_matrix *a = bind_test_matrix(L, 1), *b = bind_test_matrix(L, 2);
  bool same =
      a && b && a->rows == b->rows && a->columns == b->columns && pc_count_nonzero(a) == pc_count_nonzero(b);
  for (size_t i = 0; same && i < a->rows; i++) {
    pc_row row = pc_row_at(a, i);
    for (size_t k = 0; same && k < row.count; k++) {
      double other = pc_get(b, i, pc_column_of(row, k));
      same = row.values[k] == other || (pc_is_missing(row.values[k]) && pc_is_missing(other));
    }
  }
  lua_pushboolean(L, same);
  return 1;
}

static int add_scaled(lua_State *L) {
  const pc_matrix *other = bind_check_matrix(L, 2, "the other matrix");
  double factor = lua_isnoneornil(L, 3) ? 1 : bind_check_finite(L, 3, "the factor");
  pc_matrix *target = bind_check_writable(L, 1, "the matrix");
  bind_check_shape(L, other, target->rows, target->columns, "the other matrix");
  add_matrix(target, other, factor);
  lua_settop(L, 1);
  return 1;
}

static int scale(lua_State *L) {
  pc_matrix *x = bind_check_writable(L, 1, "the matrix");
  pc_scale(x->values, bind_check_finite(L, 2, "the factor"), pc_stored(x));
  lua_settop(L, 1);
  return 1;
}

static int assign(lua_State *L) {
  const pc_matrix *source = bind_check_matrix(L, 2, "the source");
  pc_matrix *target = bind_check_writable(L, 1, "the target");
  bind_check_shape(L, source, target->rows, target->columns, "the source");
  pc_copy(source, target);
  lua_settop(L, 1);
  return 1;
}

static int add_row(lua_State *L) {
  const pc_matrix *row = bind_check_matrix(L, 2, "the row");
  pc_matrix *x = bind_check_writable(L, 1, "the matrix");
  bind_check_shape(L, row, 1, x->columns, "the row");
  for (size_t i = 0; i < x->rows; i++)
    pc_add_row(pc_row_at(row, 0), 1, x->values + i * x->columns);
  lua_settop(L, 1);
  return 1;
}

static int scale_rows(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "the matrix"),
                  *factors = bind_check_dense(L, 2, "the factors");
  bind_check_shape(L, factors, x->rows, 1, "the factors");
  pc_matrix *out = bind_push_copy(L, x, pc_is_sparse(x));
  for (size_t i = 0; i < x->rows; i++)
    pc_scale(pc_row_at(out, i).values, factors->values[i], pc_row_at(out, i).count);
  return 1;
}

static int multiply_cells(lua_State *L) {
  const pc_matrix *other = bind_check_dense(L, 2, "the other matrix");
  pc_matrix *x = bind_check_writable(L, 1, "the matrix");
  bind_check_shape(L, other, x->rows, x->columns, "the other matrix");
  for (size_t k = 0; k < pc_stored(x); k++)
    x->values[k] *= other->values[k];
  lua_settop(L, 1);
  return 1;
}

static int transpose(lua_State *L) {
  bind_push_transpose(L, bind_check_matrix(L, 1, "self"));
  return 1;
}

static int solve(lua_State *L) {
  const pc_matrix *a = bind_check_matrix(L, 1, "self"), *right = bind_check_dense(L, 2, "the right side");
  if (a->rows != a->columns)
    bind_error(L, "solve needs a square matrix, not one of shape %zu x %zu", a->rows, a->columns);
  bind_check_shape(L, right, a->rows, right->columns, "the right side");
  pc_matrix *factor = bind_push_copy(L, a, false), *sides = bind_push_transpose(L, right);
  double *work = bind_scratch(L, a->rows, 4 * sizeof *work);
  int *pivots = bind_scratch(L, a->rows, 2 * sizeof *pivots);
  bind_check_status(L, pc_solve(factor, sides, work, pivots), "solve");
  bind_push_transpose(L, sides);
  return 1;
}

void bind_add_matrix_arithmetic(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"__add", add},           {"__sub", subtract}, {"__unm", negate}, {"__mul", multiply},
      {"__div", divide},        {"__eq", equal},     {"scale", scale},  {"add_scaled", add_scaled},
      {"transpose", transpose}, {"solve", solve},    {NULL, NULL}};
  static const luaL_Reg functions[] = {{"product", product},
                                       {"assign", assign},
                                       {"add_row", add_row},
                                       {"scale_rows", scale_rows},
                                       {"multiply_cells", multiply_cells},
                                       {NULL, NULL}};
  bind_register_type(L, BIND_MATRIX, methods);
  luaL_setfuncs(L, functions, 0);
}
