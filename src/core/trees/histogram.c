#include "core/trees/histogram.h"

#include <string.h>

typedef double pair __attribute__((vector_size(2 * sizeof(double))));

#define INLINE static inline __attribute__((always_inline))

INLINE void add_cell(double *to, const pair *cell, size_t width) {
#pragma GCC unroll 4
  for (size_t k = 0; k < width / 2; k++) {
    pair sum;
    memcpy(&sum, to + 2 * k, sizeof sum);
    sum += cell[k];
    memcpy(to + 2 * k, &sum, sizeof sum);
  }
}

/* width is a constant at each call, so a row's cell stays in registers. */
INLINE void add_rows(double *histogram, size_t width, const pc_block *block, const pc_choice *choice,
                     const float *cells, const uint32_t *rows, size_t count) {
  enum { AHEAD = 16 };
  double *slots = histogram + PC_FIRST_SLOT_CELL * width;
  const size_t stride = block->binning->dense_count, chosen = choice->dense_count, *starts = block->row_start;
  const uint32_t *places = choice->places, *first_slots = choice->first_slots, *listed = block->slots;
  const uint8_t *by_row = block->by_row;
  for (size_t k = 0; k < count; k++) {
    size_t row = rows[k], later = rows[pc_min_size(k + AHEAD, count - 1)];
    __builtin_prefetch(by_row + later * stride);
    __builtin_prefetch(by_row + (later + 1) * stride);
    __builtin_prefetch(cells + later * width);
    pair cell[PC_WIDE / 2];
#pragma GCC unroll 4
    for (size_t j = 0; j < width / 2; j++)
      cell[j] = (pair){cells[row * width + 2 * j], cells[row * width + 2 * j + 1]};
    add_cell(histogram + PC_TOTAL_CELL * width, cell, width);
    const uint8_t *codes = by_row + row * stride;
    if (chosen == stride) {
#pragma GCC unroll 4
      for (size_t j = 0; j < chosen; j++)
        add_cell(slots + (first_slots[j] + codes[j]) * width, cell, width);
    } else {
#pragma GCC unroll 4
      for (size_t j = 0; j < chosen; j++)
        add_cell(slots + (first_slots[j] + codes[places[j]]) * width, cell, width);
    }
    if (starts)
      for (size_t j = starts[row], end = starts[row + 1]; j < end; j++)
        add_cell(slots + listed[j] * width, cell, width);
  }
  histogram[PC_COUNT_CELL * width] += (double)count;
}

void pc_histogram_add(double *histogram, size_t width, const pc_block *block, const pc_choice *choice,
                      const float *cells, const uint32_t *rows, size_t count) {
  if (width == PC_NARROW)
    add_rows(histogram, PC_NARROW, block, choice, cells, rows, count);
  else
    add_rows(histogram, PC_WIDE, block, choice, cells, rows, count);
}

void pc_histogram_complete(double *histogram, size_t width, const pc_binning *binning,
                           const pc_choice *choice) {
  for (size_t k = 0; choice->dense_count < choice->count && k < choice->count; k++) {
    size_t f = choice->features[k];
    const pc_feature *feature = &binning->features[f];
    double *cells = histogram + (PC_FIRST_SLOT_CELL + feature->first_slot) * width;
    for (size_t j = 0; feature->is_sparse && j < width; j++) {
      double rest = histogram[PC_TOTAL_CELL * width + j];
      for (size_t code = 0; code < feature->codes; code++)
        rest -= cells[code * width + j];
      cells[binning->zero_codes[f] * width + j] += rest;
    }
  }
}
