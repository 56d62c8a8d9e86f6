/* The mean over quantities of min(|z − y|, cap), with φ(y) = y. The table is one row of caps. */
#include "core/loss/absolute.h"

#include <math.h>
#include <string.h>

#include "core/loss/loss.h"
#include "core/loss/order.h"

static bool plan(pc_loss *loss) {
  loss->width = loss->dimension = loss->cells = loss->size;
  return pc_has_table(loss, 1, loss->size);
}

static pc_flaw check_size(const pc_loss *loss, const double *row, double largest, const char *rule) {
  for (size_t j = 0; j < loss->size; j++)
    if (!(fabs(row[j]) <= largest))
      return (pc_flaw){rule, j};
  return (pc_flaw){0};
}

/* Its square must not overflow. */
static pc_flaw check_answer(const pc_loss *loss, const double *row, pc_loss_work work) {
  (void)work;
  return check_size(loss, row, 1e100, "a quantity must be a number of at most 1e100 in size");
}

static pc_flaw check_output(const pc_loss *loss, const double *row, pc_loss_work work) {
  (void)work;
  return check_size(loss, row, PC_MAX_SCORE, "a prediction must be a number of at most 1e200 in size");
}

static void embed(const pc_loss *loss, const double *y, pc_cells *phi, pc_loss_work work) {
  (void)work;
  for (size_t j = 0; j < loss->size; j++)
    pc_emit(phi, j, y[j]);
}

static void decode(const pc_loss *loss, const double *g, double *z, pc_loss_work work) {
  (void)work;
  memcpy(z, g, loss->size * sizeof *z);
}

static double value(const pc_loss *loss, const double *z, const double *y, pc_loss_work work) {
  (void)work;
  double sum = 0;
  for (size_t j = 0; j < loss->size; j++)
    sum += fmin(fabs(z[j] - y[j]), loss->table.values[j]);
  return sum / (double)loss->size;
}

const pc_loss_kind pc_loss_absolute = {.name = "absolute",
                                       .plan = plan,
                                       .check_answer = check_answer,
                                       .check_output = check_output,
                                       .embed = embed,
                                       .decode = decode,
                                       .value = value};

/* The rows on one side of a point that are nearer than the cap: their weight, and their weighted distance. */
typedef struct {
  double weight, distance;
} side;

/*
 * The sum is piecewise linear in z, with its convex corners at the values, so a value is best. Going down
 * through them, it keeps what the rows within the cap save. Distances are carried along rather than sums of
 * values, which a far outlier would swamp.
 */
double pc_capped_median(const double *values, const double *weights, size_t count, double cap,
                        uint32_t *order) {
  pc_sort_falling(values, order, count);
  side above = {0, 0}, below = {0, 0};
  double best = 0, most_saved = -1;
  for (size_t i = 0, first = 0, end = 0; i < count; i++) {
    double z = values[order[i]];
    if (i > 0) {
      double previous = values[order[i - 1]], step = previous - z;
      above.weight += weights[order[i - 1]];
      below.weight -= weights[order[i - 1]];
      for (; first < i && !(values[order[first]] - z < cap); first++) {
        above.weight -= weights[order[first]];
        above.distance -= weights[order[first]] * (values[order[first]] - previous);
      }
      above = first == i ? (side){0, 0} : (side){above.weight, above.distance + above.weight * step};
      below = end == i ? (side){0, 0} : (side){below.weight, below.distance - below.weight * step};
    }
    for (; end < count && (end == i || z - values[order[end]] < cap); end++) {
      below.weight += weights[order[end]];
      below.distance += weights[order[end]] * (z - values[order[end]]);
    }
    double saved = cap * (above.weight + below.weight) - above.distance - below.distance;
    if (saved > most_saved) {
      most_saved = saved;
      best = z;
    }
  }
  return best;
}
