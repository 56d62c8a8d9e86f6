/* LambdaMART's objective: a logistic loss on each pair of a query's items, weighted by what swapping them
 * does to the NDCG. */
#ifndef PACILE_CORE_LAMBDAS_H
#define PACILE_CORE_LAMBDAS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  const double *scores;
  const double *gains; /* over the best ranking's discounted gain */
  size_t items;
  size_t depth;            /* the ranks that the NDCG counts */
  const double *discounts; /* of each rank */
} pc_query;

/* Sets each item's pull, which is minus the gradient, and its curvature. `order` is work for each item.
 * Returns the NDCG of the scores, or 0 if no item has a gain. */
double pc_lambdas(pc_query query, double *pulls, double *curvatures, uint32_t *order);

#endif
