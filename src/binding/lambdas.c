/* LambdaMART's objective, in the form that a grower with the logistic link takes. */
#include "core/lambdas.h"

#include <math.h>

#include "binding/parts.h"

/*
 * compute(scores, gains, counts, depth, shrink, means, targets) gives a column of each query's NDCG. It sets
 * means and targets so that target - mean is `shrink` times an item's pull, and mean (1 - mean) as much of
 * its curvature.
 */
static int compute(lua_State *L) {
  const pc_matrix *scores = bind_check_dense(L, 1, "the scores"),
                  *gains = bind_check_dense(L, 2, "the gains"),
                  *counts = bind_check_dense(L, 3, "the counts");
  size_t depth = bind_check_size(L, 4, 1, PC_MAX_SIDE, "the depth"), items = scores->rows, most = 0;
  double shrink = bind_check_finite(L, 5, "the factor");
  pc_matrix *means = bind_check_writable(L, 6, "the means"),
            *targets = bind_check_writable(L, 7, "the targets");
  bind_check_shape(L, scores, items, 1, "the scores");
  bind_check_shape(L, gains, items, 1, "the gains");
  bind_check_shape(L, means, items, 1, "the means");
  bind_check_shape(L, targets, items, 1, "the targets");
  bind_check_shape(L, counts, counts->rows, 1, "the counts");
  for (size_t k = 0; k < counts->rows; k++)
    most = counts->values[k] > (double)most && counts->values[k] <= (double)items ? (size_t)counts->values[k]
                                                                                  : most;
  uint32_t *order = bind_scratch(L, most, sizeof *order);
  double *discounts = bind_scratch(L, most, sizeof *discounts);
  for (size_t rank = 0; rank < most; rank++)
    discounts[rank] = 1 / log2((double)rank + 2);
  pc_matrix *ndcg = bind_new_dense(L, counts->rows, 1);
  size_t first = 0;
  for (size_t k = 0; k < counts->rows; k++) {
    if (!(counts->values[k] >= 1 && counts->values[k] <= (double)pc_min_size(most, items - first)))
      bind_error(L, "query %zu has no items, or more than are left", k + 1);
    pc_query query = {scores->values + first, gains->values + first, (size_t)counts->values[k], depth,
                      discounts};
    ndcg->values[k] = pc_lambdas(query, targets->values + first, means->values + first, order);
    first += query.items;
  }
  for (size_t item = 0; item < first; item++) {
    means->values[item] = 0.5 - sqrt(fmax(0, 0.25 - shrink * means->values[item]));
    targets->values[item] = means->values[item] + shrink * targets->values[item];
  }
  return 1;
}

void bind_open_lambdas(lua_State *L) {
  static const luaL_Reg functions[] = {{"compute", compute}, {NULL, NULL}};
  luaL_newlib(L, functions);
}
