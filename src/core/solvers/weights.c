#include "core/solvers/weights.h"

#include <string.h>

#include "core/product.h"
#include "core/vector.h"

enum { FEW_OUTPUTS = 16 };

static pc_matrix features_of(const pc_matrix *weights) {
  return pc_row_range(weights, 0, weights->rows - 1);
}

static pc_row cells_of(pc_row row, size_t first, size_t most) {
  first = pc_min_size(first, row.count);
  return (pc_row){pc_min_size(most, row.count - first), row.values + first, row.column + first};
}

/* A sparse row's weights lie far apart, so each run of cells is fetched while the one before is added. */
static void combine_sparse(pc_row row, const pc_matrix *weights, double *scores) {
  enum { RUN = 16, LINE = 8, MOST_FETCHED = 256 };
  const pc_vector_kernels *vector = pc_vector();
  size_t outputs = weights->columns, fetched = pc_min_size(outputs, MOST_FETCHED);
  for (size_t first = 0; first < row.count; first += RUN) {
    pc_row next = cells_of(row, first + RUN, RUN);
    for (size_t k = 0; k < next.count; k++)
      for (size_t output = 0; output < fetched; output += LINE)
        __builtin_prefetch(weights->values + next.column[k] * outputs + output, 0, 2);
    vector->combine_rows(cells_of(row, first, RUN), weights, scores);
  }
}

void pc_score_row(pc_row row, const pc_matrix *weights, double *scores) {
  if (pc_is_sparse(weights)) {
    memset(scores, 0, weights->columns * sizeof *scores);
    for (size_t k = 0; k < row.count; k++)
      pc_add_row(pc_row_at(weights, pc_column_of(row, k)), row.values[k], scores);
    pc_add_row(pc_row_at(weights, weights->rows - 1), 1, scores);
    return;
  }
  if (weights->columns == 1) {
    *scores = *pc_intercept_of(weights) + pc_row_dot(row, weights->values);
    return;
  }
  memcpy(scores, pc_intercept_of(weights), weights->columns * sizeof *scores);
  if (row.column && weights->columns > FEW_OUTPUTS)
    combine_sparse(row, weights, scores);
  else
    pc_vector()->combine_rows(row, weights, scores);
}

void pc_score_rows(const pc_matrix *x, const pc_matrix *weights, pc_matrix *scores) {
  for (size_t i = 0; i < x->rows; i++) {
    pc_row sparse_part = pc_is_sparse(x) ? pc_row_at(x, i) : (pc_row){0, x->values, NULL};
    pc_score_row(sparse_part, weights, pc_row_at(scores, i).values);
  }
  pc_matrix features = features_of(weights);
  if (!pc_is_sparse(x))
    pc_multiply(x, &features, PC_ACCUMULATE, scores);
}

/* Most of a row's classes are far from its margin, and their amounts are zero. */
void pc_spread_row(pc_row row, const double *amounts, pc_matrix *weights, uint32_t *places) {
  enum { FEW = 4, VECTOR_GAIN = 6 };
  size_t outputs = weights->columns, count = 0;
  for (size_t k = 0; k < outputs; k++) {
    places[count] = (uint32_t)k;
    count += amounts[k] != 0;
  }
  if (count > FEW + outputs / VECTOR_GAIN) {
    const pc_vector_kernels *vector = pc_vector();
    for (size_t j = 0; j < row.count; j++)
      vector->add_scaled(weights->values + pc_column_of(row, j) * outputs, amounts, row.values[j], outputs);
    return;
  }
  for (size_t k = 0; k < count; k++) {
    double amount = amounts[places[k]], *output = weights->values + places[k];
    for (size_t j = 0; j < row.count; j++)
      output[pc_column_of(row, j) * outputs] += amount * row.values[j];
  }
}

void pc_spread_rows(const pc_matrix *x, const pc_matrix *amounts, pc_matrix *sums, uint32_t *places) {
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row_amounts = pc_row_at(amounts, i);
    pc_add_row(row_amounts, 1, pc_intercept_of(sums));
    if (pc_is_sparse(x))
      pc_spread_row(pc_row_at(x, i), row_amounts.values, sums, places);
  }
  pc_matrix features = features_of(sums);
  if (!pc_is_sparse(x))
    pc_multiply(x, amounts, PC_TRANSPOSE_A | PC_ACCUMULATE, &features);
}
