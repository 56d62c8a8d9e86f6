#include "core/ranks.h"

#include <math.h>

#include "core/quantiles.h"

static double rank_of(const double *values, const double *ranks, size_t count, double value) {
  size_t above = pc_count_below(values, count, value);
  if (above == count)
    return ranks[count - 1];
  if (above == 0 || values[above] == value)
    return ranks[above];
  /* Halves, as the difference of two finite numbers can overflow. */
  double low = values[above - 1] / 2, gap = values[above] / 2 - low;
  double rise = gap > 0 ? (value / 2 - low) / gap * (ranks[above] - ranks[above - 1]) : 0;
  return ranks[above - 1] + rise;
}

void pc_rank_cells(pc_matrix *x, pc_knots knots) {
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    for (size_t k = 0; k < row.count; k++) {
      size_t column = pc_column_of(row, k), first = column > 0 ? knots.ends[column - 1] : 0;
      if (!isnan(row.values[k]))
        row.values[k] =
            rank_of(knots.values + first, knots.ranks + first, knots.ends[column] - first, row.values[k]);
    }
  }
}

void pc_clip_cells(pc_matrix *x, double limit) {
  double *cells = x->values + pc_row_offset(x, 0);
  for (size_t k = 0, count = pc_stored(x); k < count; k++) {
    double cell = cells[k] > limit ? limit : cells[k];
    cells[k] = cell < -limit ? -limit : cell;
  }
}
