/*
 * 1 − NDCG, with φ(y) = (1, y/the best DCG), or zero when nothing is relevant. The table's one row holds each
 * position's discount.
 */
#include <float.h>
#include <math.h>

#include "core/loss/loss.h"
#include "core/loss/order.h"

static bool plan(pc_loss *loss) {
  loss->width = loss->reals = loss->indices = loss->size;
  loss->dimension = loss->cells = loss->size + 1;
  return pc_has_table(loss, 1, loss->size);
}

static double discount_at(const pc_loss *loss, double position) {
  return loss->table.values[(size_t)position - 1];
}

static pc_flaw check_relevances(const pc_loss *loss, const double *y, pc_loss_work work) {
  (void)work;
  for (size_t j = 0; j < loss->size; j++)
    if (!(y[j] >= 0 && y[j] <= DBL_MAX))
      return (pc_flaw){"a relevance must be a finite number of at least 0", j};
  return (pc_flaw){0};
}

/* Writes y over its largest entry, which is safe to sum, and returns the best DCG of that: 0 for no gains. */
static double scale_gains(const pc_loss *loss, const double *y, double *gain, uint32_t *order) {
  pc_sort_falling(y, order, loss->size);
  double largest = y[order[0]], best = 0;
  for (size_t place = 0; place < loss->size && largest > 0; place++) {
    gain[order[place]] = y[order[place]] / largest;
    best += gain[order[place]] * loss->table.values[place];
  }
  return best;
}

static void embed(const pc_loss *loss, const double *y, pc_cells *phi, pc_loss_work work) {
  double best = scale_gains(loss, y, work.reals, work.indices);
  pc_emit(phi, 0, best > 0);
  for (size_t j = 0; j < loss->size && best > 0; j++)
    pc_emit(phi, 1 + j, work.reals[j] / best);
}

static bool embed_output(const pc_loss *loss, const double *z, double *psi) {
  psi[0] = 1;
  for (size_t j = 0; j < loss->size; j++)
    psi[1 + j] -= discount_at(loss, z[j]);
  return true;
}

static void decode(const pc_loss *loss, const double *g, double *z, pc_loss_work work) {
  pc_sort_falling(g + 1, work.indices, loss->size);
  for (size_t place = 0; place < loss->size; place++)
    z[work.indices[place]] = (double)(place + 1);
}

/* Sums by position, as scale_gains does, so that every ideal ranking loses exactly 0. */
static double value(const pc_loss *loss, const double *z, const double *y, pc_loss_work work) {
  double best = scale_gains(loss, y, work.reals, work.indices), gained = 0;
  if (!(best > 0))
    return 0;
  for (size_t j = 0; j < loss->size; j++)
    work.indices[(size_t)z[j] - 1] = (uint32_t)j;
  for (size_t place = 0; place < loss->size; place++)
    gained += work.reals[work.indices[place]] * loss->table.values[place];
  return fmax(0, 1 - gained / best);
}

const pc_loss_kind pc_loss_ndcg = {.name = "ndcg",
                                   .plan = plan,
                                   .check_answer = check_relevances,
                                   .check_output = pc_check_ranking,
                                   .embed = embed,
                                   .embed_output = embed_output,
                                   .decode = decode,
                                   .value = value};
