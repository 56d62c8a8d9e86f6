#include "core/solvers/paired.h"

#include <math.h>

#include "core/solvers/weights.h"
#include "core/sort.h"

/* The least strength that no more than `most` outputs exceed, to a few digits. */
static double cutoff(const pc_pairing *pairing, size_t count) {
  enum { HALVINGS = 16 };
  double low = 0, high = 0;
  for (size_t k = 0; count > pairing->most && k < count; k++)
    high = pairing->strength[pairing->met[k]] > high ? pairing->strength[pairing->met[k]] : high;
  for (int step = 0; count > pairing->most && step < HALVINGS; step++) {
    size_t above = 0;
    for (size_t k = 0; k < count; k++)
      above += pairing->strength[pairing->met[k]] > (low + high) / 2;
    *(above > pairing->most ? &low : &high) = (low + high) / 2;
  }
  return high;
}

static inline bool output_precedes(const void *outputs, size_t a, size_t b) {
  return ((const uint32_t *)outputs)[a] < ((const uint32_t *)outputs)[b];
}

static inline void swap_outputs(void *outputs, size_t a, size_t b) {
  PC_SWAP(uint32_t, ((uint32_t *)outputs)[a], ((uint32_t *)outputs)[b]);
}

size_t pc_pair_feature(const pc_pairing *pairing, pc_row feature) {
  size_t count = 0, kept = 0;
  for (size_t cell = 0; cell < feature.count; cell++) {
    pc_row outputs = pc_row_at(pairing->targets, pc_column_of(feature, cell));
    for (size_t k = 0; k < outputs.count; k++) {
      double gain = fabs(feature.values[cell] * outputs.values[k]);
      size_t output = pc_column_of(outputs, k);
      if (!(gain > 0))
        continue;
      if (pairing->strength[output] == 0)
        pairing->met[count++] = (uint32_t)output;
      pairing->strength[output] += gain;
    }
  }
  double least = cutoff(pairing, count);
  for (size_t k = 0; k < count; k++) {
    uint32_t output = pairing->met[k];
    if (pairing->strength[output] > least)
      pairing->met[kept++] = output;
    pairing->strength[output] = 0;
  }
  pc_sort((pc_sortable){pairing->met, output_precedes, swap_outputs}, kept);
  return kept;
}

static void step_against(pc_row weights, const double *slopes, double length) {
  for (size_t k = 0; k < weights.count; k++)
    weights.values[k] -= length * slopes[pc_column_of(weights, k)];
}

void pc_descend(const pc_descent *descent, const size_t *rows, size_t count) {
  const double intercept_share = 0.01;
  const pc_matrix *weights = &descent->weights;
  for (size_t k = 0; k < count; k++) {
    pc_row row = pc_row_at(descent->x, rows[k]);
    pc_score_row(row, weights, descent->slopes);
    pc_link_block(descent->link, descent->slopes, descent->slopes, 1, weights->columns);
    pc_add_row(pc_row_at(descent->targets, rows[k]), -1, descent->slopes);
    for (size_t cell = 0; cell < row.count; cell++)
      step_against(pc_row_at(weights, pc_column_of(row, cell)), descent->slopes,
                   descent->rate * row.values[cell]);
    step_against(pc_row_at(weights, weights->rows - 1), descent->slopes, descent->rate * intercept_share);
  }
}
