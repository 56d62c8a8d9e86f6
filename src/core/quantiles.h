/* Sorts a column's values into bands of about equal weight, for binning and for ranks. */
#ifndef PACILE_CORE_QUANTILES_H
#define PACILE_CORE_QUANTILES_H

#include "core/matrix.h"

typedef struct {
  double lowest, highest, count;
} pc_band;

/*
 * Writes at most `most` bands in rising order, and returns their number. Equal values share a band. The cells
 * that `values` does not store, of `length` in all, are zeros, and missing cells are left out. work holds
 * 2 · (values.count + 1) items.
 */
size_t pc_find_bands(pc_row values, size_t length, size_t most, pc_band *bands, uint64_t *work);

/* How many of the rising edges lie below the value. It has no branch that depends on the value. */
static inline size_t pc_count_below(const double *edges, size_t count, double value) {
  if (count == 0)
    return 0;
  size_t first = 0;
  for (; count > 1; count -= count / 2)
    first += edges[first + count / 2 - 1] < value ? count / 2 : 0;
  return first + (edges[first] < value);
}

#endif
