/* pacile.core.solvers: the iterative solvers' passes, on weights laid out as in core/solvers/weights.h. */
#include <math.h>
#include <string.h>

#include "binding/parts.h"
#include "binding/solvers/solvers.h"
#include "core/solvers/dual.h"
#include "core/solvers/weights.h"

static const pc_surrogate *check_surrogate(lua_State *L, int index) {
  const pc_surrogate *surrogate = pc_find_surrogate(luaL_checkstring(L, index));
  if (!surrogate)
    bind_error(L, "the surrogate must be squared, huber, margin, logistic or softmax");
  return surrogate;
}

static void check_weights(lua_State *L, const pc_matrix *weights, const pc_matrix *x) {
  bind_check_shape(L, weights, x->columns + 1, weights->columns, "the matrix of weights");
}

static double check_non_negative(lua_State *L, int index, const char *what) {
  double value = bind_check_finite(L, index, what);
  if (value < 0)
    bind_error(L, "%s must not be negative", what);
  return value;
}

/* The rows of x from the one at index to the one at index + 1, or all of them. */
static pc_matrix check_range(lua_State *L, const pc_matrix *x, int index) {
  if (lua_isnoneornil(L, index))
    return *x;
  size_t first = bind_check_size(L, index, 1, x->rows, "the first row");
  return pc_row_range(x, first - 1,
                      bind_check_size(L, index + 1, first, x->rows, "the last row") - first + 1);
}

static int scores(lua_State *L) {
  pc_matrix x = check_range(L, bind_check_matrix(L, 1, "x"), 3);
  const pc_matrix *weights = bind_check_matrix(L, 2, "the weights");
  check_weights(L, weights, &x);
  pc_score_rows(&x, weights, bind_new_dense(L, x.rows, weights->columns));
  return 1;
}

static int spread(lua_State *L) {
  pc_matrix *sums = bind_check_writable(L, 1, "the sums"),
            x = check_range(L, bind_check_matrix(L, 2, "x"), 4);
  const pc_matrix *amounts = bind_check_dense(L, 3, "the amounts");
  check_weights(L, sums, &x);
  bind_check_shape(L, amounts, x.rows, sums->columns, "the amounts");
  if (lua_rawequal(L, 1, 2) || lua_rawequal(L, 1, 3))
    bind_error(L, "the sums must be a matrix of their own");
  pc_spread_rows(&x, amounts, sums, bind_scratch(L, sums->columns, sizeof(uint32_t)));
  return 0;
}

static int differentiate(lua_State *L) {
  const pc_surrogate *surrogate = check_surrogate(L, 1);
  pc_matrix *slopes = bind_check_writable(L, 2, "the scores");
  pc_matrix targets = check_range(L, bind_check_matrix(L, 3, "the targets"), 4);
  size_t outputs = slopes->columns;
  bind_check_shape(L, &targets, slopes->rows, outputs, "the targets");
  double *row = bind_scratch(L, outputs, (1 + PC_SURROGATE_SPARE) * sizeof(double)), loss = 0;
  for (size_t i = 0; i < slopes->rows; i++) {
    memset(row, 0, outputs * sizeof *row);
    pc_add_row(pc_row_at(&targets, i), 1, row);
    loss += surrogate->differentiate((pc_outputs){outputs, pc_row_at(slopes, i).values, row, row + outputs});
  }
  lua_pushnumber(L, loss);
  return 1;
}

static int visit(lua_State *L) {
  enum { SURROGATE = 1, X, TARGETS, WEIGHTS, COEFFICIENTS, ROWS, COST, BIAS_SCALE, NEGLIGIBLE };
  pc_dual problem = {.surrogate = check_surrogate(L, SURROGATE)};
  problem.x = bind_check_matrix(L, X, "x");
  problem.targets = bind_check_matrix(L, TARGETS, "the targets");
  problem.weights = bind_check_writable(L, WEIGHTS, "the weights");
  problem.coefficients = bind_check_writable(L, COEFFICIENTS, "the coefficients");
  problem.cost = check_non_negative(L, COST, "the cost");
  problem.bias_scale = check_non_negative(L, BIAS_SCALE, "the scale of the bias");
  problem.negligible = check_non_negative(L, NEGLIGIBLE, "a negligible change");
  size_t outputs = problem.weights->columns, count = 0;
  check_weights(L, problem.weights, problem.x);
  bind_check_shape(L, problem.targets, problem.x->rows, outputs, "the targets");
  bind_check_shape(L, problem.coefficients, problem.x->rows, outputs, "the coefficients");
  const size_t *rows = bind_check_indices(L, ROWS, problem.x->rows, &count, "a row");
  problem.work = bind_scratch(L, outputs, PC_DUAL_WORK * sizeof(double));
  problem.places = bind_scratch(L, outputs, sizeof(uint32_t));
  pc_dual_movement movement = pc_dual_visit(&problem, rows, count);
  lua_pushnumber(L, movement.change);
  lua_pushnumber(L, movement.size);
  return 2;
}

static int shift_intercept(lua_State *L) {
  pc_matrix *weights = bind_check_writable(L, 1, "the weights");
  const pc_matrix *shift = bind_check_dense(L, 2, "the shift");
  if (weights->rows == 0)
    bind_error(L, "the weights have no intercept");
  bind_check_shape(L, shift, 1, weights->columns, "the shift");
  pc_add_scaled(pc_intercept_of(weights), shift->values, 1, weights->columns);
  return 0;
}

void bind_open_solvers(lua_State *L) {
  static const luaL_Reg functions[] = {{"scores", scores},
                                       {"spread", spread},
                                       {"differentiate", differentiate},
                                       {"visit", visit},
                                       {"shift_intercept", shift_intercept},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  bind_add_packed_weights(L);
  bind_add_paired_weights(L);
}
