/* LambdaMART's objective, in the form that a grower with the logistic link takes. */
#include "core/lambdas.h"

#include <math.h>

#include "binding/parts.h"

/* Lets Ctrl-C in after about so many pairs. */
static const double POLLED_PAIRS = 1e7;

/* Pushes the counts, which a finalizer can then no longer change. They must add up to `items`. */
static const size_t *push_counts(lua_State *L, const pc_matrix *given, size_t items, size_t *most) {
  bind_check_shape(L, given, given->rows, 1, "the counts");
  size_t *counts = bind_scratch(L, given->rows, sizeof *counts);
  for (size_t k = 0; k < given->rows; k++) {
    double count = given->values[k];
    if (!(count >= 1 && count <= (double)items && count == floor(count)))
      bind_error(L, "the count of query %zu must be a whole number from 1 to the items that are left", k + 1);
    counts[k] = (size_t)count;
    items -= counts[k];
    *most = counts[k] > *most ? counts[k] : *most;
  }
  if (items > 0)
    bind_error(L, "%zu items are in no query", items);
  return counts;
}

/*
 * compute(scores, gains, counts, depth, shrink) gives a column of each query's NDCG, and columns of means and
 * targets: target - mean is `shrink` times an item's pull, and mean (1 - mean) as much of its curvature.
 */
static int compute(lua_State *L) {
  const pc_matrix *scores = bind_check_dense(L, 1, "the scores"),
                  *gains = bind_check_dense(L, 2, "the gains"), *given = bind_check_dense(L, 3, "the counts");
  size_t depth = bind_check_size(L, 4, 1, PC_MAX_SIDE, "the depth"), items = scores->rows, most = 0;
  double shrink = bind_check_finite(L, 5, "the factor"), pairs = 0;
  if (shrink <= 0)
    bind_error(L, "the factor must be above 0");
  bind_check_shape(L, scores, items, 1, "the scores");
  bind_check_shape(L, gains, items, 1, "the gains");
  bind_check_cells(L, 1, "the scores");
  bind_check_cells(L, 2, "the gains");
  const size_t *counts = push_counts(L, given, items, &most);
  uint32_t *order = bind_scratch(L, most, sizeof *order);
  double *discounts = bind_scratch(L, most, sizeof *discounts);
  for (size_t rank = 0; rank < most; rank++)
    discounts[rank] = 1 / log2((double)rank + 2);
  double *ndcg = bind_new_dense(L, given->rows, 1)->values, *means = bind_new_dense(L, items, 1)->values,
         *targets = bind_new_dense(L, items, 1)->values;
  for (size_t k = 0, first = 0; k < given->rows; first += counts[k++]) {
    pc_query query = {scores->values + first, gains->values + first, counts[k], depth, discounts};
    ndcg[k] = pc_lambdas(query, targets + first, means + first, order);
    pairs += (double)counts[k] * (double)counts[k];
    if (pairs > POLLED_PAIRS) {
      pairs = 0;
      bind_poll(L);
    }
  }
  for (size_t item = 0; item < items; item++) {
    means[item] = 0.5 - sqrt(fmax(0, 0.25 - shrink * means[item]));
    targets[item] = means[item] + shrink * targets[item];
  }
  return 3;
}

void bind_open_lambdas(lua_State *L) {
  static const luaL_Reg functions[] = {{"compute", compute}, {NULL, NULL}};
  luaL_newlib(L, functions);
}
