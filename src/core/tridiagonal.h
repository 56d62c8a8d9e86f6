/*
 * One factorisation that serves every penalty: A = Qᵀ T Q with T tridiagonal, so (A + sI)⁻¹ = Qᵀ (T + sI)⁻¹
 * Q. It is the first half of an eigendecomposition, and the second half would gain nothing here. `bands` is 2
 * × n: the diagonal of T, then the n − 1 cells beside it.
 */
#ifndef PACILE_CORE_TRIDIAGONAL_H
#define PACILE_CORE_TRIDIAGONAL_H

#include "core/matrix.h"
#include "core/status.h"

enum { PC_TRIDIAGONAL_WORK_ROWS = 65 };

/* The work can take minutes, so it comes in steps, between which the caller can be interrupted. */
size_t pc_tridiagonal_steps(size_t n);
/* Taken in order from 0, the steps read the lower triangle of a and replace a by Q. work holds
 * PC_TRIDIAGONAL_WORK_ROWS rows of a, and lasts from step to step. */
pc_status pc_tridiagonal_step(pc_matrix *a, pc_matrix *bands, double *work, size_t step);

/* Turns the bands of T into those of T + shift·I = L D Lᵀ: D, then the cells below the diagonal of L. */
pc_status pc_tridiagonal_factor(pc_matrix *bands, double shift);

/* Replaces each column b of `sides` by (T + shift·I)⁻¹ b. */
void pc_tridiagonal_solve(const pc_matrix *factor, pc_matrix *sides);

/* out[i] = uᵀ (T + shift·I)⁻¹ u for column i of `vectors`. work holds one row of `vectors`. */
void pc_tridiagonal_forms(const pc_matrix *factor, const pc_matrix *vectors, double *out, double *work);

#endif
