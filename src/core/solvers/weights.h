/*
 * A linear model's weights, with a row for each feature and a last row for the intercept. A cell of a sparse
 * example then reads or changes all the outputs' weights in one run of memory.
 */
#ifndef PACILE_CORE_SOLVERS_WEIGHTS_H
#define PACILE_CORE_SOLVERS_WEIGHTS_H

#include "core/matrix.h"

static inline double *pc_intercept_of(const pc_matrix *weights) {
  return weights->values + (weights->rows - 1) * weights->columns;
}

/* These two also take sparse weights. */
void pc_score_row(pc_row row, const pc_matrix *weights, double *scores);
void pc_score_rows(const pc_matrix *x, const pc_matrix *weights, pc_matrix *scores);

/* Adds row ⊗ amounts to the features' weights. `places` is room for an index of each output. */
void pc_spread_row(pc_row row, const double *amounts, pc_matrix *weights, uint32_t *places);
/* sums += [x 1]ᵀ amounts */
void pc_spread_rows(const pc_matrix *x, const pc_matrix *amounts, pc_matrix *sums, uint32_t *places);

#endif
