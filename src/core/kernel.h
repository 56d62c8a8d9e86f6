/* Kernels, computed in place from dot products. With `lower`, only the lower triangle is touched. */
#ifndef PACILE_CORE_KERNEL_H
#define PACILE_CORE_KERNEL_H

#include "core/matrix.h"

/* exp(−γ‖a − b‖²), given the squared norms of the rows and of the columns. */
void pc_rbf_kernel(pc_matrix *dots, const double *row_squares, const double *column_squares, double gamma,
                   bool lower);

/* (γ a·b + offset)^degree */
void pc_polynomial_kernel(pc_matrix *dots, double gamma, double offset, size_t degree, bool lower);

#endif
