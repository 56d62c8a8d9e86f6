/* The mean length of a Gaussian vector: the mean of a non-central chi distribution. */
#ifndef PACILE_CORE_OBJECTIVE_EXPECTED_NORM_H
#define PACILE_CORE_OBJECTIVE_EXPECTED_NORM_H

#include <stddef.h>

/* A function of a residual r whose gradient is weight · r. */
typedef struct {
  double value, weight;
} pc_radial;

/* E‖r + q ξ‖ for a standard normal ξ of this dimension, given ‖r‖² and q². */
pc_radial pc_expected_norm(double squared_norm, double variance, size_t dimension);

#endif
