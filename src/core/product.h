/* Matrix products. Each picks OpenBLAS or, for thin shapes, where its packing loses, the vector kernels. */
#ifndef PACILE_CORE_PRODUCT_H
#define PACILE_CORE_PRODUCT_H

#include "core/matrix.h"
#include "core/parallel.h"

/* How pc_multiply reads its arguments; combine with |. */
enum { PC_PLAIN = 0, PC_TRANSPOSE_A = 1, PC_TRANSPOSE_B = 2, PC_ACCUMULATE = 4 };

/*
 * out = a b, or out += a b. out is dense, has the product's shape and shares no memory with a or b.
 * One of a and b may be sparse; with both sparse, b must not be transposed. Beside a sparse a, a dense b
 * is fastest untransposed. Empty shapes are fine.
 */
void pc_multiply(const pc_matrix *a, const pc_matrix *b, int how, pc_matrix *out);
/* The same as one of a run of products, which lets short ones use threads too. */
void pc_multiply_in_run(const pc_matrix *a, const pc_matrix *b, int how, pc_matrix *out, pc_backoff *backoff);

/* Whether OpenBLAS is faster than the vector kernels on a dense product of this shape. */
bool pc_suits_blas(size_t rows, size_t inner, size_t columns);

#endif
