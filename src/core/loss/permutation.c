/* Spearman's footrule over its largest value. φ(y) has a block for each item, which marks its position. */
#include <math.h>

#include "core/loss/assignment.h"
#include "core/loss/loss.h"

static bool plan(pc_loss *loss) {
  loss->width = loss->cells = loss->size;
  loss->dimension = loss->size * loss->size;
  loss->reals = loss->dimension + PC_ASSIGN_REALS * loss->size;
  loss->indices = PC_ASSIGN_INDICES * loss->size;
  return loss->size > 1 && loss->size <= PC_MAX_SIDE / loss->size;
}

/* The distance between a ranking and its reverse. */
static double largest_distance(const pc_loss *loss) {
  return floor((double)loss->dimension / 2);
}

static void embed(const pc_loss *loss, const double *y, pc_cells *phi, pc_loss_work work) {
  (void)work;
  for (size_t item = 0; item < loss->size; item++)
    pc_emit(phi, item * loss->size + (size_t)y[item] - 1, 1);
}

static bool embed_output(const pc_loss *loss, const double *z, double *psi) {
  double largest = largest_distance(loss);
  for (size_t item = 0; item < loss->size; item++)
    for (size_t p = 0; p < loss->size; p++)
      psi[item * loss->size + p] = fabs(z[item] - (double)(p + 1)) / largest;
  return true;
}

/* cost[q] = Σ_p |q − p|·g[p], less its value at q = 0, which is the same for every ranking. */
static void position_costs(const double *g, size_t count, double *cost) {
  double slope = -pc_sum(g, count);
  cost[0] = 0;
  for (size_t q = 1; q < count; q++) {
    slope += 2 * g[q - 1];
    cost[q] = cost[q - 1] + slope;
  }
}

static void decode(const pc_loss *loss, const double *g, double *z, pc_loss_work work) {
  size_t n = loss->size;
  for (size_t item = 0; item < n; item++)
    position_costs(g + item * n, n, work.reals + item * n);
  const uint32_t *position = pc_assign(work.reals, n, work.reals + n * n, work.indices);
  for (size_t item = 0; item < n; item++)
    z[item] = position[item] + 1;
}

static double value(const pc_loss *loss, const double *z, const double *y, pc_loss_work work) {
  (void)work;
  double distance = 0;
  for (size_t item = 0; item < loss->size; item++)
    distance += fabs(z[item] - y[item]);
  return distance / largest_distance(loss);
}

const pc_loss_kind pc_loss_permutation = {.name = "permutation",
                                          .plan = plan,
                                          .check_answer = pc_check_ranking,
                                          .check_output = pc_check_ranking,
                                          .embed = embed,
                                          .embed_output = embed_output,
                                          .decode = decode,
                                          .value = value};
