/* The work per cell of Gibbs risks and of the betting bound's evidence. */
#include <math.h>

#include "binding/matrix.h"
#include "binding/parts.h"
#include "core/gibbs.h"
#include "core/product.h"

static double check_stake(lua_State *L, int index) {
  double stake = bind_check_finite(L, index, "the stake");
  if (stake <= 0 || stake >= 1)
    bind_error(L, "the stake must be strictly between 0 and 1");
  return stake;
}

static int error_probabilities(lua_State *L) {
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

/* One block holds every draw's labels: a thousand small allocations would cost more than the products. */
static int sample_labels(lua_State *L) {
  enum { MARGIN_CELLS = 1 << 15 };
  const pc_matrix *x = bind_check_matrix(L, 1, "the features"), *mean = bind_check_dense(L, 2, "the mean");
  bind_check_shape(L, mean, mean->rows, x->columns, "the mean");
  double std = bind_check_finite(L, 3, "the std");
  pc_rng *rng = bind_check_rng(L, 4);
  size_t draws = bind_check_size(L, 5, 1, PC_MAX_SIDE, "draws"), labels = mean->rows,
         cells = x->rows * labels;
  bind_check_memory(L, (double)draws * ((double)cells * sizeof(double) + 128), "the samples");
  size_t batch = pc_min_size(draws, MARGIN_CELLS / (cells + pc_stored(mean) + 1) + 1);
  const pc_matrix *transposed = bind_push_transpose(L, x);
  pc_matrix weights = *bind_new_dense(L, batch * labels, x->columns),
            margins = *bind_new_dense(L, batch * labels, x->rows);
  double *out = bind_scratch(L, draws * cells, sizeof *out);
  for (size_t done = 0; done < draws; done += batch) {
    weights.rows = margins.rows = pc_min_size(batch, draws - done) * labels;
    pc_draw_around(mean, std, rng, &weights);
    pc_multiply(&weights, transposed, PC_PLAIN, &margins);
    bind_check_status(L, pc_labels_from_margins(&margins, labels, out + done * cells), "sampling");
    bind_poll(L);
  }
  lua_createtable(L, (int)draws, 0);
  for (size_t draw = 0; draw < draws; draw++) {
    bind_push_view(L, -2, pc_dense(x->rows, labels, out + draw * cells));
    lua_rawseti(L, -2, (lua_Integer)draw + 1);
  }
  return 1;
}

void bind_open_gibbs(lua_State *L) {
  static const luaL_Reg functions[] = {{"error_probabilities", error_probabilities},
                                       {"count_log_risk", count_log_risk},
                                       {"log_losses", log_losses},
                                       {"sample_labels", sample_labels},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
}
