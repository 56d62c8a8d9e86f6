/* Measures of predicted label sets and of rankings by scores. See docs/reference/lua.md for ties. */
#ifndef PACILE_CORE_METRICS_H
#define PACILE_CORE_METRICS_H

#include "core/matrix.h"

/* The columns of a table of counts. */
enum { PC_TRUE_POSITIVES, PC_FALSE_POSITIVES, PC_FALSE_NEGATIVES, PC_COUNT_COLUMNS };
/* The measures of one predicted set. */
enum { PC_EXACT_MATCH, PC_F1, PC_JACCARD, PC_SET_MEASURES };
/* The measures of one row of scores. Only NDCG makes sense for relevances other than 0 and 1. */
enum { PC_RANKING_LOSS, PC_AVERAGE_PRECISION, PC_PRECISION_AT_K, PC_NDCG, PC_RANK_MEASURES };

/* Adds a row of 0s and 1s to each label's counts, and its measures to the totals. */
void pc_measure_set(const double *z, const double *y, size_t labels, double *counts, double *totals);

/* Writes each position's discount, which is 0 past the first k. */
void pc_ndcg_discounts(double *discounts, size_t count, size_t k);

typedef struct {
  size_t count, k;         /* the items in a row, at least 1, and the cut-off of precision at k */
  const double *discounts; /* from pc_ndcg_discounts */
  uint32_t *order;         /* work, with room for count */
} pc_ranking;

/* Adds the measures of one row of scores to the totals. */
void pc_measure_ranking(const pc_ranking *ranking, const double *scores, const double *y, double *totals);

#endif
