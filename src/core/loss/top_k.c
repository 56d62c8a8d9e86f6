/* 1 − precision at k, with φ(y) = (1, y). The table's one cell is k. */
#include <string.h>

#include "core/loss/loss.h"
#include "core/loss/order.h"

static double k_of(const pc_loss *loss) {
  return loss->table.values[0];
}

static bool plan(pc_loss *loss) {
  loss->width = loss->indices = loss->size;
  loss->dimension = loss->cells = loss->size + 1;
  return pc_has_table(loss, 1, 1) && pc_is_whole(k_of(loss), 1, loss->size);
}

static pc_flaw check_output(const pc_loss *loss, const double *z, pc_loss_work work) {
  pc_flaw flaw = pc_check_label_set(loss, z, work);
  if (!flaw.rule && pc_sum(z, loss->size) != k_of(loss))
    return (pc_flaw){"a prediction must have exactly k labels", loss->size};
  return flaw;
}

static void embed(const pc_loss *loss, const double *y, pc_cells *phi, pc_loss_work work) {
  (void)work;
  pc_emit(phi, 0, 1);
  for (size_t j = 0; j < loss->size; j++)
    pc_emit(phi, 1 + j, y[j]);
}

static bool embed_output(const pc_loss *loss, const double *z, double *psi) {
  psi[0] = 1;
  for (size_t j = 0; j < loss->size; j++)
    psi[1 + j] -= z[j] / k_of(loss);
  return true;
}

static void decode(const pc_loss *loss, const double *g, double *z, pc_loss_work work) {
  size_t k = (size_t)k_of(loss);
  pc_count_up(work.indices, loss->size);
  pc_select_leading(g + 1, work.indices, loss->size, k);
  for (size_t place = 0; place < loss->size; place++)
    z[work.indices[place]] = place < k;
}

static double value(const pc_loss *loss, const double *z, const double *y, pc_loss_work work) {
  (void)work;
  size_t misses = 0;
  for (size_t j = 0; j < loss->size; j++)
    misses += z[j] > y[j];
  return (double)misses / k_of(loss);
}

static void marginals(const pc_loss *loss, const double *g, double *out) {
  memcpy(out, g + 1, loss->size * sizeof *out);
}

const pc_loss_kind pc_loss_top_k = {.name = "top_k",
                                    .plan = plan,
                                    .check_answer = pc_check_label_set,
                                    .check_output = check_output,
                                    .embed = embed,
                                    .embed_output = embed_output,
                                    .decode = decode,
                                    .value = value,
                                    .marginals = marginals};
