/* How the numbers in a column repeat, which tells identifiers and counters from measurements. */
#ifndef PACILE_CORE_READ_TIES_H
#define PACILE_CORE_READ_TIES_H

#include "core/matrix.h"

typedef struct {
  size_t filled;                /* the cells that are not missing */
  size_t fractions;             /* and those that are not whole */
  size_t distinct, once, twice; /* the values, and those in exactly one and two rows */
  size_t adjacent;              /* the cells that equal the one above */
  /* Over the rows that repeat a value: how far the answer is from that of its last row, up to 1, and the
   * square. */
  double disagreement, squares;
} pc_ties;

typedef struct {
  double value, answer;
  size_t count;
} pc_tie_slot;

/* x is dense, and `slots` has room for twice its rows. `answers` may be NULL. If it is, and the first rows
 * have fractions and no tie, only those are counted. */
void pc_count_ties(const pc_matrix *x, size_t column, const double *answers, pc_tie_slot *slots,
                   pc_ties *ties);

/* The nearest row of a dense x to this one, among those with another value. It is the row itself if none has.
 */
size_t pc_nearest_other(const pc_matrix *x, size_t row, const double *values);

#endif
