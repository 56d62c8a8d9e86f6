/* How often a threshold misses a goal, and histograms of losses. */
#ifndef PACILE_CORE_SWEEP_H
#define PACILE_CORE_SWEEP_H

#include "core/matrix.h"

/* The columns of a matrix of items. A row's items are next to each other. */
enum { PC_ITEM_ROW, PC_ITEM_CONFIDENCE, PC_ITEM_MISS, PC_ITEM_COLUMNS };

/* Claims count once they reach the threshold, and then cost their miss. Other items always count: if the
 * thresholds fall, one that reaches it is a miss, and otherwise one that is below it. */
typedef struct {
  const double *cells;
  size_t count;
  bool are_claims, falls;
} pc_items;

/* Writes the number and the share of misses of each row that counts, and returns how many do. An item's
 * threshold is `stride` after the one before. */
size_t pc_item_shares(pc_items items, const double *thresholds, size_t stride, double *rows, double *shares);

/* Adds a pair for each threshold to `totals`, which starts as zeros: the items that count, and their misses.
 * The thresholds run from the most conservative to the least. `totals` has one pair more, as work space. */
void pc_item_totals(pc_items items, const double *thresholds, size_t count, double *totals);

/* Counts of values that are not negative. Once there is a grid, each square root is rounded up onto it. */
typedef struct {
  double *slots; /* pairs of a value and its count, which is 0 in a free one */
  size_t size;   /* a power of two, over `most` + 1 */
  size_t used, most;
  double grid;
} pc_tally;

/* Adds rows of a value and, if there is a second column, its count. False if that takes it beyond `most`. */
bool pc_tally_add(pc_tally *tally, const pc_matrix *values);

#endif
