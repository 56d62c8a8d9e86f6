/*
 * A histogram has a cell for each slot of a binning. A cell is `width` sums over rows: of their residuals,
 * and last of their weights. All terms are multiples of 2^-24, so up to 2^29 rows the sums are exact: they
 * don't depend on how rows are shared among threads, blocks or processes, and a child's subtracts from its
 * parent's.
 */
#ifndef PACILE_CORE_TREES_HISTOGRAM_H
#define PACILE_CORE_TREES_HISTOGRAM_H

#include "core/trees/block.h"

/* The two widths: for one output, and for a sketch of many. */
enum { PC_NARROW = 2, PC_WIDE = 8 };
/* Before the slots come the cell of all the rows, and one that starts with their number. */
enum { PC_TOTAL_CELL, PC_COUNT_CELL, PC_FIRST_SLOT_CELL };

static inline double pc_on_grid(double value) {
  const double rounder = 0x1.8p28;
  return (value + rounder) - rounder;
}

/* The features that one tree may split on. */
typedef struct {
  size_t count, dense_count;
  uint32_t *features;
  uint32_t *places, *first_slots; /* of the dense ones */
  size_t run_count;
  pc_span *runs; /* the cells that get sums: those before the slots, and of chosen or sparse features */
} pc_choice;

static inline size_t pc_histogram_size(const pc_binning *binning, size_t width) {
  return (PC_FIRST_SLOT_CELL + binning->slot_count) * width;
}

/* cells has one for each row of the block. The histogram is followed by PC_CODES cells that may be spoilt. */
void pc_histogram_add(double *histogram, size_t width, const pc_block *block, const pc_choice *choice,
                      const float *cells, const uint32_t *rows, size_t count);

/* Once all rows are added, gives each sparse feature's unseen code what the others leave of the total. */
void pc_histogram_complete(double *histogram, size_t width, const pc_binning *binning,
                           const pc_choice *choice);

#endif
