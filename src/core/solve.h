/* Dense linear systems. */
#ifndef PACILE_CORE_SOLVE_H
#define PACILE_CORE_SOLVE_H

#include "core/matrix.h"
#include "core/status.h"

/*
 * Solves a x = b by LU, for each row b of `sides`, in place. The n × n matrix a is overwritten.
 * work holds 4n doubles and pivots 2n ints.
 */
pc_status pc_solve(pc_matrix *a, pc_matrix *sides, double *work, int *pivots);

/* Factors a symmetric positive definite a as L Lᵀ. It reads the lower triangle, and writes L there. */
pc_status pc_cholesky(pc_matrix *a);

/* Replaces each row b of `sides` by L⁻¹ b, or by L⁻ᵀ b when transposed. */
void pc_triangular_solve(const pc_matrix *factor, bool transposed, pc_matrix *sides);

#endif
