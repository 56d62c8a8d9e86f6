/* The work per cell of Gibbs risks and of the betting bound's evidence. */
#include <math.h>

#include "binding/matrix.h"
#include "binding/parts.h"
#include "core/gibbs.h"

static double check_stake(lua_State *L, int index) {
  double stake = bind_check_finite(L, index, "the stake");
  if (stake <= 0 || stake >= 1)
    bind_error(L, "the stake must be strictly between 0 and 1");
  return stake;
}

static int error_chances(lua_State *L) {
  const pc_matrix *noise = bind_check_dense(L, 2, "the noise"), *y = bind_check_dense(L, 3, "y");
  pc_matrix *margins = bind_check_writable(L, 1, "the margins");
  bind_check_shape(L, noise, margins->rows, 1, "the noise");
  bind_check_shape(L, y, margins->rows, margins->columns, "y");
  bind_check_status(L, pc_all_finite(margins->values, pc_stored(margins)) ? PC_OK : PC_NOT_FINITE,
                    "the Gibbs risk");
  bind_check_cells(L, 2, "the posterior's noise");
  lua_pushvalue(L, 1);
  pc_label_error_chances(margins, noise->values, y, bind_new_dense(L, y->rows, y->columns));
  return 2;
}

static int count_log_risk(lua_State *L) {
  enum { POLL_ROWS = 1024 };
  const pc_matrix *given = bind_check_dense(L, 1, "the chances");
  double stake = check_stake(L, 2), total = 0;
  size_t labels = given->columns;
  /* The solver reads each chance twice, so it works on a row that no hook can reach. */
  pc_matrix row = pc_dense(1, labels, bind_scratch(L, labels, sizeof(double)));
  double *cost = bind_scratch(L, labels + 1, sizeof *cost);
  double *work = bind_scratch(L, labels + 1, (labels / 2 + 3) * sizeof *work);
  cost[0] = 0;
  for (size_t wrong = 1; wrong <= labels; wrong++)
    cost[wrong] = -log1p(-stake * ((double)wrong / (double)labels));
  pc_matrix *slopes = bind_new_dense(L, given->rows, labels);
  for (size_t i = 0; i < given->rows; i++) {
    pc_copy_row(given, i, &row, 0);
    total += pc_poisson_binomial_mean(row.values, labels, cost, slopes->values + i * labels, work);
    if (i % POLL_ROWS == 0)
      bind_poll(L);
  }
  lua_pushnumber(L, total);
  lua_insert(L, -2);
  return 2;
}

static int log_losses(lua_State *L) {
  double stake = check_stake(L, 2);
  pc_matrix *out = bind_push_copy(L, bind_check_matrix(L, 1, "the losses"), false);
  for (size_t k = 0; k < pc_stored(out); k++)
    out->values[k] = -log1p(-stake * out->values[k]);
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

static int threshold(lua_State *L) {
  pc_matrix *margins = bind_check_writable(L, 1, "the margins");
  bind_check_status(L, pc_all_finite(margins->values, pc_stored(margins)) ? PC_OK : PC_NOT_FINITE,
                    "decoding");
  for (size_t k = 0, count = pc_stored(margins); k < count; k++)
    margins->values[k] = margins->values[k] > 0 ? 1.0 : 0.0;
  lua_settop(L, 1);
  return 1;
}

void bind_open_gibbs(lua_State *L) {
  static const luaL_Reg functions[] = {{"error_chances", error_chances}, {"count_log_risk", count_log_risk},
                                       {"log_losses", log_losses},       {"multiply_cells", multiply_cells},
                                       {"threshold", threshold},         {NULL, NULL}};
  luaL_newlib(L, functions);
}
