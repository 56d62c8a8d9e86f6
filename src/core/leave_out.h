/*
 * Leave-one-group-out for ridge regression, in closed form. Without the rows G, their residuals r become
 * M⁻¹ r, where M is their block of I − H in the primal form, or of the system's inverse in the dual:
 *
 *   primal   M = I − F − w wᵀ        dual   M = F − w wᵀ
 *
 * F is Uᵀ (T + shift·I)⁻¹ U for the rows' columns U of `vectors`, and w wᵀ is the intercept's part.
 */
#ifndef PACILE_CORE_LEAVE_OUT_H
#define PACILE_CORE_LEAVE_OUT_H

#include "core/matrix.h"

typedef struct {
  const pc_matrix *factor; /* from pc_tridiagonal_factor */
  const pc_matrix *vectors;
  const double *w;
  bool is_dual;
  const size_t *rows;  /* group after group */
  const size_t *sizes; /* of the groups */
  size_t count;        /* of the groups */
} pc_left_out;

/* Replaces those rows' columns of the residuals by M⁻¹ r. work is zeros: two rows of `vectors`, and then the
 * square of each group's size. */
void pc_leave_groups_out(const pc_left_out *groups, pc_matrix *residuals, double *work);

#endif
