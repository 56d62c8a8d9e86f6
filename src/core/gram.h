/* Gram matrices, and the sums that ridge regression needs. Only lower triangles are written. */
#ifndef PACILE_CORE_GRAM_H
#define PACILE_CORE_GRAM_H

#include "core/matrix.h"

/* out += x xᵀ for a dense x, or xᵀ x when by_columns. */
void pc_add_gram(const pc_matrix *x, bool by_columns, pc_matrix *out);

/* out += x xᵀ for a sparse x, given its transpose too. Swap the two for xᵀ x. seen has a count for each
 * column of x. */
void pc_add_sparse_gram(const pc_matrix *x, const pc_matrix *transposed, size_t *seen, pc_matrix *out);

/*
 * Sums of products lose the digits that a column's mean shares with its cells. This finds a point to measure
 * from: a cell of the column where the mean dwarfs the spread, and zero elsewhere, so that most data needs no
 * shifted copy. A sparse column with an absent cell gets zero, and so stays sparse. work holds 2 rows.
 */
void pc_find_origin(const pc_matrix *x, double *origin, double *work);

#endif
