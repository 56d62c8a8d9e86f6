/* Gaffke's bound on the mean of independent losses in [0, 1]. */
#ifndef PACILE_CORE_BOUND_GAFFKE_H
#define PACILE_CORE_BOUND_GAFFKE_H

#include <stddef.h>

/* values[k] was seen counts[k] times, or once if counts is NULL. */
typedef struct {
  const double *values, *counts;
  size_t size;
} pc_losses;

/* The 1 − delta quantile of the average of the losses and one more of 1, under uniform Dirichlet weights. */
double pc_gaffke(pc_losses losses, double delta);

#endif
