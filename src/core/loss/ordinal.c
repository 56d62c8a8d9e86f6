/* |z − y|/(levels − 1), with φ(y) = (1, [y > 1], …, [y > levels − 1]). */
#include <math.h>

#include "core/loss/loss.h"

static bool plan(pc_loss *loss) {
  loss->width = 1;
  loss->dimension = loss->cells = loss->size;
  return loss->size > 1;
}

static pc_flaw check_level(const pc_loss *loss, const double *row, pc_loss_work work) {
  (void)work;
  bool valid = pc_is_whole(*row, 1, loss->size);
  return (pc_flaw){valid ? NULL : "a level must be a whole number from 1 to the number of levels", 0};
}

static void embed(const pc_loss *loss, const double *y, pc_cells *phi, pc_loss_work work) {
  (void)loss, (void)work;
  for (size_t k = 0; k < (size_t)*y; k++)
    pc_emit(phi, k, 1);
}

static bool embed_output(const pc_loss *loss, const double *z, double *psi) {
  double span = (double)(loss->size - 1);
  psi[0] = (*z - 1) / span;
  for (size_t k = 1; k < loss->size; k++)
    psi[k] = (*z > (double)k ? -1 : 1) / span;
  return true;
}

/* The step from level k to the next changes the cost by g[0] − 2g[k]. */
static void decode(const pc_loss *loss, const double *g, double *z, pc_loss_work work) {
  (void)work;
  double above_best = 0;
  *z = 1;
  for (size_t k = 1; k < loss->size; k++) {
    above_best += g[0] - 2 * g[k];
    if (above_best < 0) {
      above_best = 0;
      *z = (double)(k + 1);
    }
  }
}

static double value(const pc_loss *loss, const double *z, const double *y, pc_loss_work work) {
  (void)work;
  return fabs(*z - *y) / (double)(loss->size - 1);
}

const pc_loss_kind pc_loss_ordinal = {.name = "ordinal",
                                      .plan = plan,
                                      .check_answer = check_level,
                                      .check_output = check_level,
                                      .embed = embed,
                                      .embed_output = embed_output,
                                      .decode = decode,
                                      .value = value};
