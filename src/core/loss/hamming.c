/* The losses that share φ(y) = (1, −e(y)/√ℓ), where e(y) holds ([y = 0], [y = 1]) for each label in turn. */
#include <math.h>

#include "core/loss/loss.h"

static bool plan(pc_loss *loss) {
  loss->width = loss->size;
  loss->dimension = 2 * loss->size + 1;
  loss->cells = loss->size + 1;
  return true;
}

static void embed(const pc_loss *loss, const double *y, pc_cells *phi, pc_loss_work work) {
  (void)work;
  double cell = -1 / sqrt((double)loss->size);
  pc_emit(phi, 0, 1);
  for (size_t j = 0; j < loss->size; j++)
    pc_emit(phi, 1 + 2 * j + (y[j] != 0), cell);
}

static bool embed_output(const pc_loss *loss, const double *z, double *psi) {
  double cell = 1 / sqrt((double)loss->size);
  psi[0] = 1;
  for (size_t j = 0; j < loss->size; j++)
    psi[1 + 2 * j + (z[j] != 0)] = cell;
  return true;
}

static void decode(const pc_loss *loss, const double *g, double *z, pc_loss_work work) {
  (void)work;
  for (size_t j = 0; j < loss->size; j++)
    z[j] = g[1 + 2 * j] > g[2 + 2 * j];
}

static double value(const pc_loss *loss, const double *z, const double *y, pc_loss_work work) {
  (void)work;
  size_t wrong = 0;
  for (size_t j = 0; j < loss->size; j++)
    wrong += z[j] != y[j];
  return (double)wrong / (double)loss->size;
}

/* Uses both of a label's scores, so that the estimate passes ½ just where the plain decoder turns. */
static void marginals(const pc_loss *loss, const double *g, double *out) {
  double scale = sqrt((double)loss->size) / 2;
  for (size_t j = 0; j < loss->size; j++)
    out[j] = 0.5 + scale * (g[1 + 2 * j] - g[2 + 2 * j]);
}

const pc_loss_kind pc_loss_hamming = {.name = "hamming",
                                      .plan = plan,
                                      .check_answer = pc_check_label_set,
                                      .check_output = pc_check_label_set,
                                      .embed = embed,
                                      .embed_output = embed_output,
                                      .decode = decode,
                                      .value = value,
                                      .marginals = marginals};

/* Weights and costs. The table has a row for each label. */

enum { WEIGHT, FALSE_POSITIVE, FALSE_NEGATIVE, COST_COLUMNS };

static const double *costs_of(const pc_loss *loss, size_t label) {
  return loss->table.values + label * COST_COLUMNS;
}

static bool plan_weighted(pc_loss *loss) {
  return plan(loss) && pc_has_table(loss, loss->size, COST_COLUMNS);
}

static bool embed_weighted_output(const pc_loss *loss, const double *z, double *psi) {
  double total = 0, root = sqrt((double)loss->size);
  for (size_t j = 0; j < loss->size; j++)
    total += costs_of(loss, j)[WEIGHT];
  for (size_t j = 0; j < loss->size; j++) {
    const double *cost = costs_of(loss, j);
    double weight = cost[WEIGHT] / total, larger = fmax(cost[FALSE_POSITIVE], cost[FALSE_NEGATIVE]);
    psi[0] += weight * larger;
    psi[1 + 2 * j] = root * weight * (larger - cost[FALSE_POSITIVE] * z[j]);
    psi[2 + 2 * j] = root * weight * (larger - cost[FALSE_NEGATIVE] * (1 - z[j]));
  }
  return true;
}

static void decode_weighted(const pc_loss *loss, const double *g, double *z, pc_loss_work work) {
  (void)work;
  for (size_t j = 0; j < loss->size; j++) {
    const double *cost = costs_of(loss, j);
    z[j] = cost[FALSE_POSITIVE] * g[1 + 2 * j] > cost[FALSE_NEGATIVE] * g[2 + 2 * j];
  }
}

/* Dividing last, by a sum in the same order, keeps rounding from taking the value out of its range. */
static double weighted_value(const pc_loss *loss, const double *z, const double *y, pc_loss_work work) {
  (void)work;
  double sum = 0, total = 0;
  for (size_t j = 0; j < loss->size; j++) {
    const double *cost = costs_of(loss, j);
    sum +=
        cost[WEIGHT] * (z[j] * (1 - y[j]) * cost[FALSE_POSITIVE] + y[j] * (1 - z[j]) * cost[FALSE_NEGATIVE]);
    total += cost[WEIGHT];
  }
  return sum / total;
}

const pc_loss_kind pc_loss_weighted_hamming = {.name = "weighted_hamming",
                                               .plan = plan_weighted,
                                               .check_answer = pc_check_label_set,
                                               .check_output = pc_check_label_set,
                                               .embed = embed,
                                               .embed_output = embed_weighted_output,
                                               .decode = decode_weighted,
                                               .value = weighted_value,
                                               .marginals = marginals};

/* A tree. The table has a row for each label, parents before their children. Labels count from 1. */

enum { LABEL, PARENT, EDGE_COLUMNS };

static size_t edge(const pc_loss *loss, size_t row, size_t end) {
  return (size_t)(int32_t)loss->table.values[row * EDGE_COLUMNS + end];
}

static bool plan_tree(pc_loss *loss) {
  if (!pc_has_table(loss, loss->size, EDGE_COLUMNS))
    return false;
  for (size_t k = 0; k < loss->size; k++) {
    const double *ends = loss->table.values + k * EDGE_COLUMNS;
    if (!pc_is_whole(ends[LABEL], 1, loss->size) || !pc_is_whole(ends[PARENT], 0, loss->size))
      return false;
  }
  loss->reals = loss->size + 1;
  return plan(loss);
}

static pc_flaw check_consistent(const pc_loss *loss, const double *row, pc_loss_work work) {
  pc_flaw flaw = pc_check_label_set(loss, row, work);
  for (size_t k = 0; k < loss->size && !flaw.rule; k++) {
    size_t label = edge(loss, k, LABEL), parent = edge(loss, k, PARENT);
    if (parent != 0 && row[label - 1] > row[parent - 1])
      flaw = (pc_flaw){"a label implies its parent, which is 0 here", label - 1};
  }
  return flaw;
}

/*
 * Maximises the sum of the chosen labels' gains over the sets that hold each member's parent. Upward, a
 * label collects the positive totals of its children; downward, it is chosen if its total is positive and
 * its parent is chosen.
 */
static void decode_tree(const pc_loss *loss, const double *g, double *z, pc_loss_work work) {
  double *total = work.reals;
  total[0] = 1;
  for (size_t label = 1; label <= loss->size; label++)
    total[label] = g[2 * label - 1] - g[2 * label];
  for (size_t k = loss->size; k-- > 0;) {
    double below = total[edge(loss, k, LABEL)];
    total[edge(loss, k, PARENT)] += below * (below > 0);
  }
  for (size_t k = 0; k < loss->size; k++) {
    size_t label = edge(loss, k, LABEL);
    total[label] = (total[label] > 0) & (total[edge(loss, k, PARENT)] > 0);
  }
  for (size_t j = 0; j < loss->size; j++)
    z[j] = total[j + 1];
}

const pc_loss_kind pc_loss_hierarchy = {.name = "hierarchy",
                                        .plan = plan_tree,
                                        .check_answer = check_consistent,
                                        .check_output = check_consistent,
                                        .embed = embed,
                                        .embed_output = embed_output,
                                        .decode = decode_tree,
                                        .value = value,
                                        .marginals = marginals};
