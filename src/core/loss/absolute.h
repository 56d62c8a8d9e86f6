#ifndef PACILE_CORE_LOSS_ABSOLUTE_H
#define PACILE_CORE_LOSS_ABSOLUTE_H

#include <stddef.h>
#include <stdint.h>

/* The z that minimises Σ weights[i] · min(|z − values[i]|, cap). `order` is room for `count` indices. */
double pc_capped_median(const double *values, const double *weights, size_t count, double cap,
                        uint32_t *order);

#endif
