/*
 * Weights at a byte each. A feature has 1 + outputs bytes: e, then a signed level for each output k. Its
 * weight is level · 2^−e · unit[k]. Any bytes are valid.
 */
#ifndef PACILE_CORE_SOLVERS_PACKED_H
#define PACILE_CORE_SOLVERS_PACKED_H

#include "core/matrix.h"

/* `weights` has a row for each feature, all finite. Writes the bytes, and a unit for each output. */
void pc_pack_weights(const pc_matrix *weights, unsigned char *bytes, double *units);

/* sums[k] = Σ value · 2^−e · level[k] over the row's cells. */
void pc_sum_packed(pc_row row, const unsigned char *bytes, size_t outputs, double *sums);

#endif
