/*
 * Finds the split of a histogram that maximises Σ_sides ‖G‖² / (H + penalty), where G sums a side's residuals
 * and H its weights: twice the fall in the loss's second-order model when each side takes a Newton step.
 */
#ifndef PACILE_CORE_TREES_SPLIT_H
#define PACILE_CORE_TREES_SPLIT_H

#include "core/trees/histogram.h"

typedef struct {
  double penalty;
  double least_rows; /* on each side, judged by its share of the weight */
} pc_split_limits;

typedef struct {
  double gain; /* over not splitting; 0 if there is no split */
  pc_rule rule;
  double left[PC_WIDE]; /* the cell of the rows that go left */
} pc_split;

pc_split pc_best_split(const double *histogram, size_t width, const pc_binning *binning,
                       const pc_choice *choice, pc_split_limits limits);

#endif
