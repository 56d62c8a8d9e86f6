/* Replaces each cell by its rank among the values that its column had in training. */
#ifndef PACILE_CORE_RANKS_H
#define PACILE_CORE_RANKS_H

#include "core/matrix.h"

/* Column j's knots are from ends[j - 1], or 0, up to ends[j]. Their values rise. */
typedef struct {
  const size_t *ends;
  const double *values, *ranks;
} pc_knots;

/* In place, on the stored cells: linear between knots, and level beyond them. Missing cells stay. */
void pc_rank_cells(pc_matrix *x, pc_knots knots);

/* In place, to between -limit and limit. */
void pc_clip_cells(pc_matrix *x, double limit);

#endif
