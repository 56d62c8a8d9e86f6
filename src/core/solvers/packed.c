#include "core/solvers/packed.h"

#include <math.h>
#include <string.h>

#include "core/vector.h"

enum { TOP_LEVEL = 127, MOST_HALVINGS = 63 };

static double halved(unsigned char times) {
  enum { EXPONENT_OF_ONE = 1023, FRACTION_BITS = 52 };
  uint64_t bits = (uint64_t)(EXPONENT_OF_ONE - times) << FRACTION_BITS;
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static void find_units(const pc_matrix *weights, double *units) {
  const double least_unit = 1e-200;
  for (size_t k = 0; k < weights->columns; k++)
    units[k] = least_unit;
  for (size_t j = 0; j < weights->rows; j++) {
    const double *row = pc_row_at(weights, j).values;
    for (size_t k = 0; k < weights->columns; k++)
      units[k] = fabs(row[k]) / TOP_LEVEL > units[k] ? fabs(row[k]) / TOP_LEVEL : units[k];
  }
}

static void pack_feature(pc_row row, const double *units, unsigned char *bytes) {
  double top = 0;
  for (size_t k = 0; k < row.count; k++)
    top = fabs(row.values[k]) / units[k] > top ? fabs(row.values[k]) / units[k] : top;
  unsigned char halvings = 0;
  while (halvings < MOST_HALVINGS && top <= TOP_LEVEL * halved(halvings + 1))
    halvings++;
  bytes[0] = halvings;
  for (size_t k = 0; k < row.count; k++)
    bytes[1 + k] = (unsigned char)lrint(row.values[k] / units[k] / halved(halvings));
}

void pc_pack_weights(const pc_matrix *weights, unsigned char *bytes, double *units) {
  find_units(weights, units);
  for (size_t j = 0; j < weights->rows; j++)
    pack_feature(pc_row_at(weights, j), units, bytes + j * (1 + weights->columns));
}

void pc_sum_packed(pc_row row, const unsigned char *bytes, size_t outputs, double *restrict sums) {
  enum { AHEAD = 12, FEW_OUTPUTS = 4 };
  const pc_vector_kernels *vector = pc_vector();
  memset(sums, 0, outputs * sizeof *sums);
  for (size_t cell = 0; cell < row.count; cell++) {
    const unsigned char *feature = bytes + pc_column_of(row, cell) * (1 + outputs),
                        *later = bytes +
                                 pc_column_of(row, pc_min_size(cell + AHEAD, row.count - 1)) * (1 + outputs);
    __builtin_prefetch(later);
    __builtin_prefetch(later + outputs);
    const int8_t *levels = (const int8_t *)feature + 1;
    double value = row.values[cell] * halved(*feature);
    if (outputs >= FEW_OUTPUTS)
      vector->add_levels(sums, levels, value, outputs);
    for (size_t k = 0; outputs < FEW_OUTPUTS && k < outputs; k++)
      sums[k] += value * levels[k];
  }
}
