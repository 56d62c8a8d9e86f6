#include "core/metrics.h"

#include <math.h>

#include "core/loss/order.h"

void pc_measure_set(const double *z, const double *y, size_t labels, double *counts, double *totals) {
  double shared = 0, wrong = 0;
  for (size_t j = 0; j < labels; j++) {
    double hit = z[j] * y[j], *count = counts + j * PC_COUNT_COLUMNS;
    count[PC_TRUE_POSITIVES] += hit;
    count[PC_FALSE_POSITIVES] += z[j] - hit;
    count[PC_FALSE_NEGATIVES] += y[j] - hit;
    shared += hit;
    wrong += z[j] + y[j] - 2 * hit;
  }
  totals[PC_EXACT_MATCH] += wrong == 0;
  totals[PC_F1] += wrong == 0 ? 1 : 2 * shared / (2 * shared + wrong);
  totals[PC_JACCARD] += wrong == 0 ? 1 : shared / (shared + wrong);
}

void pc_ndcg_discounts(double *discounts, size_t count, size_t k) {
  for (size_t place = 0; place < count; place++)
    discounts[place] = place < k ? 1 / log2((double)place + 2) : 0;
}

/* The best DCG of y over `largest`, which it finds. That scale keeps the sums finite. */
static double best_dcg(const pc_ranking *ranking, const double *y, double *largest) {
  pc_sort_falling(y, ranking->order, ranking->count);
  double best = 0;
  *largest = y[ranking->order[0]];
  for (size_t place = 0; place < ranking->count && y[ranking->order[place]] > 0; place++)
    best += y[ranking->order[place]] / *largest * ranking->discounts[place];
  return best;
}

/* Takes tied items together, so that no measure depends on the order of the columns. */
void pc_measure_ranking(const pc_ranking *ranking, const double *scores, const double *y, double *totals) {
  double largest = 0, best = best_dcg(ranking, y, &largest);
  if (!(best > 0)) {
    totals[PC_AVERAGE_PRECISION] += 1;
    return;
  }
  const uint32_t *order = ranking->order;
  double relevant = 0, misordered = 0, precisions = 0, hits = 0, dcg = 0;
  pc_sort_falling(scores, ranking->order, ranking->count);
  for (size_t first = 0, end = 0; first < ranking->count; first = end) {
    double gain = 0, discount = 0;
    do {
      gain += y[order[end]] / largest;
      discount += ranking->discounts[end++];
    } while (end < ranking->count && scores[order[end]] == scores[order[first]]);
    double mean_gain = gain / (double)(end - first);
    relevant += gain;
    misordered += gain * ((double)end - relevant);
    precisions += gain * relevant / (double)end;
    hits += mean_gain * (double)(pc_min_size(end, ranking->k) - pc_min_size(first, ranking->k));
    dcg += mean_gain * discount;
  }
  double pairs = relevant * ((double)ranking->count - relevant);
  totals[PC_RANKING_LOSS] += pairs > 0 ? misordered / pairs : 0;
  totals[PC_AVERAGE_PRECISION] += precisions / relevant;
  totals[PC_PRECISION_AT_K] += hits / (double)ranking->k;
  totals[PC_NDCG] += fmin(1, dcg / best);
}
