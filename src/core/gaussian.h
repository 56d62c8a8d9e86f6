/* A Gaussian over the cells of a matrix, taken row by row. */
#ifndef PACILE_CORE_GAUSSIAN_H
#define PACILE_CORE_GAUSSIAN_H

#include "core/matrix.h"
#include "core/rng.h"
#include "core/status.h"

/* Its covariance is L Lᵀ, where L is `factor`, or std · I when factor is NULL. */
typedef struct {
  size_t size;
  const double *mean;
  double std;
  const double *factor; /* size × size; only the lower triangle counts */
} pc_gaussian;

/* Whether a square matrix equals its transpose, up to rounding. */
bool pc_is_symmetric(const pc_matrix *x);
/* Writes the lower triangular L with L Lᵀ = covariance. */
pc_status pc_gaussian_factor(const pc_matrix *covariance, double *factor);

void pc_gaussian_sample(const pc_gaussian *q, pc_rng *rng, double *out);
/* Writes the gradient of the log density at v with respect to the mean. */
void pc_gaussian_score(const pc_gaussian *q, const double *v, double *out);

/* These need room for `size` numbers in work. */
double pc_gaussian_log_density(const pc_gaussian *q, const double *v, double *work);
double pc_gaussian_kl(const pc_gaussian *q, const pc_gaussian *p, double *work);

#endif
