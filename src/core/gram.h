/* Gram matrices, and the sums that ridge regression needs. A Gram matrix is its lower triangle. */
#ifndef PACILE_CORE_GRAM_H
#define PACILE_CORE_GRAM_H

#include "core/matrix.h"
#include "core/parallel.h"

/* out += x xᵀ for a dense x. */
void pc_add_row_gram(const pc_matrix *x, pc_matrix *out);

/* out += xᵀ x for a dense x. It may leave junk above the diagonal. */
void pc_add_column_gram(const pc_matrix *x, pc_matrix *out, pc_backoff *backoff);

/* How many rows of this width to hand it at a time, so that they are still in the cache afterwards. */
size_t pc_column_gram_rows(size_t columns);

/* out += x xᵀ for a sparse x, given its transpose too. Swap the two for xᵀ x. */
void pc_add_sparse_gram(const pc_matrix *x, const pc_matrix *transposed, pc_matrix *out);

/*
 * Sums of products lose the digits that a column's mean shares with its cells. This finds a point to measure
 * from: a cell of the column where the mean dwarfs the spread, and zero elsewhere, so that most data needs no
 * shifted copy. A sparse column with an absent cell gets zero, and so stays sparse. work holds 2 rows.
 */
void pc_find_origin(const pc_matrix *x, double *origin, double *work);

#endif
