#include "core/objective/columns.h"

enum { LANES = 8 };

/* Inlined with a constant `lanes`, the inner loops unroll and the sums stay in registers. */
static inline void sum_squares(const pc_matrix *x, const double *shift, double factor, size_t first,
                               size_t lanes, double *out) {
  double sums[LANES] = {0};
  for (size_t at = first, end = x->rows * x->columns; at < end; at += x->columns) {
#pragma GCC unroll 8
    for (size_t k = 0; k < lanes; k++) {
      double cell = x->values[at + k] + factor * shift[at + k];
      sums[k] += cell * cell;
    }
  }
  for (size_t k = 0; k < lanes; k++)
    out[first + k] = sums[k];
}

void pc_column_squares(const pc_matrix *x, const double *shift, double factor, double *out) {
  size_t j = 0;
  for (; j + LANES <= x->columns; j += LANES)
    sum_squares(x, shift, factor, j, LANES, out);
  for (; j < x->columns; j++)
    sum_squares(x, shift, factor, j, 1, out);
}

static void multiply_cells(double *restrict row, const double *restrict factors, size_t count) {
  size_t j = 0;
  for (; j + LANES <= count; j += LANES) {
#pragma GCC unroll 8
    for (size_t k = 0; k < LANES; k++)
      row[j + k] *= factors[j + k];
  }
  for (; j < count; j++)
    row[j] *= factors[j];
}

void pc_scale_columns(pc_matrix *x, const double *factors) {
  for (size_t i = 0; i < x->rows; i++)
    multiply_cells(x->values + i * x->columns, factors, x->columns);
}
