#include "core/lambdas.h"

#include <math.h>

#include "core/sort.h"

/* Pairs this far beyond the depth still count, so that items can climb into it. However deep it is, a pair
 * has an item in the first ranks, which bounds the time of the longest query. */
enum { FURTHER_RANKS = 20, MOST_RANKS = 500 };

static const double LEAST_DISTANCE = 0.01;

typedef struct {
  const double *scores;
  uint32_t *order;
} ranking;

/* Files are often sorted by grade, so ties fall by a scrambled place. */
static bool precedes(const void *items, size_t a, size_t b) {
  const ranking *list = items;
  uint32_t first = list->order[a], second = list->order[b];
  if (list->scores[first] != list->scores[second])
    return list->scores[first] > list->scores[second];
  return (uint32_t)((first + 1ULL) * 2654435761U) < (uint32_t)((second + 1ULL) * 2654435761U);
}

static void swap(void *items, size_t a, size_t b) {
  ranking *list = items;
  PC_SWAP(uint32_t, list->order[a], list->order[b]);
}

double pc_lambdas(pc_query query, double *pulls, double *curvatures, uint32_t *order) {
  const double *scores = query.scores, *gains = query.gains;
  for (size_t item = 0; item < query.items; item++) {
    order[item] = (uint32_t)item;
    pulls[item] = curvatures[item] = 0;
  }
  ranking list = {scores, order};
  pc_sort((pc_sortable){&list, precedes, swap}, query.items);
  bool differ = query.items > 0 && scores[order[0]] != scores[order[query.items - 1]];
  double ndcg = 0, total = 0;
  for (size_t i = 0; i < query.items && i < query.depth; i++)
    ndcg += gains[order[i]] * query.discounts[i];
  for (size_t i = 0; i < query.items && i < query.depth + FURTHER_RANKS && i < MOST_RANKS; i++) {
    for (size_t j = i + 1; j < query.items; j++) {
      if (gains[order[i]] == gains[order[j]])
        continue;
      uint32_t high = gains[order[i]] > gains[order[j]] ? order[i] : order[j],
               low = high ^ order[i] ^ order[j];
      double margin = scores[high] - scores[low], wrong = 1 / (1 + exp(margin));
      double weight = (gains[high] - gains[low]) * (query.discounts[i] - query.discounts[j]);
      weight /= differ ? LEAST_DISTANCE + fabs(margin) : 1;
      pulls[high] += weight * wrong;
      pulls[low] -= weight * wrong;
      curvatures[high] += weight * wrong * (1 - wrong);
      curvatures[low] += weight * wrong * (1 - wrong);
      total += 2 * weight * wrong;
    }
  }
  /* No query outweighs the others by much. */
  double scale = total > 0 ? log2(1 + total) / total : 0;
  for (size_t item = 0; item < query.items; item++) {
    pulls[item] *= scale;
    curvatures[item] *= scale;
  }
  return ndcg;
}
