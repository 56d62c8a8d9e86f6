/* Weights on pairs. A sparse matrix never changes, so while they are learnt their values are a row beside it.
 */
#include "core/solvers/paired.h"

#include <math.h>
#include <string.h>

#include "binding/link.h"
#include "binding/solvers/solvers.h"

/* Takes the transpose of x. Returns the pattern, and its values: zeros, and then the given intercept. */
static int pair_up(lua_State *L) {
  const pc_matrix *features = bind_check_matrix(L, 1, "the features");
  pc_pairing pairing = {.targets = bind_check_matrix(L, 2, "the targets"),
                        .most = bind_check_size(L, 3, 1, PC_MAX_SIDE, "the most outputs")};
  const pc_matrix *intercept = bind_check_dense(L, 4, "the intercept");
  size_t outputs = pairing.targets->columns, capacity = outputs, next = 0;
  bind_check_shape(L, pairing.targets, features->columns, outputs, "the targets");
  bind_check_shape(L, intercept, 1, outputs, "the intercept");
  pairing.strength = bind_new_zeros(L, 1, outputs)->values;
  pairing.met = bind_scratch(L, outputs, sizeof *pairing.met);
  for (size_t j = 0; j < features->rows; j++)
    capacity += pc_pair_feature(&pairing, pc_row_at(features, j));
  pc_matrix *pattern = bind_new_sparse(L, features->rows + 1, outputs, capacity);
  for (size_t j = 0; j < features->rows; j++) {
    size_t count = pc_min_size(pc_pair_feature(&pairing, pc_row_at(features, j)), capacity - outputs - next);
    memcpy(pattern->column + next, pairing.met, count * sizeof *pairing.met);
    pattern->row_start[j + 1] = next += count;
  }
  for (size_t k = 0; k < outputs; k++)
    pattern->column[next + k] = (uint32_t)k;
  pattern->row_start[pattern->rows] = next + outputs;
  for (size_t k = 0; k < next + outputs; k++)
    pattern->values[k] = 1;
  memcpy(bind_new_zeros(L, 1, next + outputs)->values + next, intercept->values, outputs * sizeof(double));
  return 2;
}

/* The pattern at index, with the values at index + 1. */
static pc_matrix check_paired(lua_State *L, int index) {
  pc_matrix weights = *bind_check_matrix(L, index, "the pattern");
  if (!pc_is_sparse(&weights) || weights.rows == 0)
    bind_error(L, "the pattern must be sparse, with a row for the intercept");
  pc_matrix *values = bind_check_writable(L, index + 1, "the values");
  bind_check_shape(L, values, 1, pc_stored(&weights), "the values");
  weights.values = values->values;
  return weights;
}

static int descend(lua_State *L) {
  enum { LINK = 1, X, TARGETS, PATTERN, VALUES, ROWS, RATE };
  pc_descent descent = {.link = bind_check_link(L, LINK)};
  descent.x = bind_check_matrix(L, X, "x");
  descent.targets = bind_check_matrix(L, TARGETS, "the targets");
  descent.weights = check_paired(L, PATTERN);
  descent.rate = bind_check_finite(L, RATE, "the rate");
  size_t count = 0, outputs = descent.weights.columns;
  bind_check_shape(L, &descent.weights, descent.x->columns + 1, outputs, "the pattern");
  bind_check_shape(L, descent.targets, descent.x->rows, outputs, "the targets");
  const size_t *rows = bind_check_indices(L, ROWS, descent.x->rows, &count, "a row");
  descent.slopes = bind_scratch(L, outputs, sizeof(double));
  pc_descend(&descent, rows, count);
  return 0;
}

static size_t count_above(const double *values, size_t count, double least) {
  size_t above = 0;
  for (size_t k = 0; k < count; k++)
    above += fabs(values[k]) > least;
  return above;
}

/* The weights as a sparse matrix: the intercept, and at most so many of the largest others. */
static int largest_pairs(lua_State *L) {
  const double first_cutoff = 1e-4, growth = 1.2;
  pc_matrix weights = check_paired(L, 1);
  size_t most = bind_check_size(L, 3, 0, PC_MAX_SIDE, "the most weights"), next = 0;
  size_t others = weights.row_start[weights.rows - 1];
  double least = first_cutoff;
  while (count_above(weights.values, others, least) > most)
    least *= growth;
  size_t capacity = count_above(weights.values, others, least);
  pc_matrix *out = bind_new_sparse(L, weights.rows, weights.columns, capacity + pc_stored(&weights) - others);
  for (size_t j = 0; j < weights.rows; j++) {
    for (size_t k = weights.row_start[j]; k < weights.row_start[j + 1]; k++) {
      if (k >= others || (fabs(weights.values[k]) > least && next < capacity)) {
        out->column[next] = weights.column[k];
        out->values[next++] = weights.values[k];
      }
    }
    out->row_start[j + 1] = next;
  }
  return 1;
}

void bind_add_paired_weights(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"pair_up", pair_up}, {"descend", descend}, {"largest_pairs", largest_pairs}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
