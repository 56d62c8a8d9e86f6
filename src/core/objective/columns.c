#include "core/objective/columns.h"

#include <string.h>

#include "core/vector.h"

void pc_column_squares(pc_matrix *x, double *out) {
  const pc_vector_kernels *vector = pc_vector();
  memset(out, 0, x->columns * sizeof *out);
  for (size_t at = 0; at < pc_stored(x); at += x->columns)
    vector->recur_and_square(x->values + at, 0, x->values + at, out, 1, x->columns);
}

/* -O2 vectorises only runs of fixed length. */
enum { LANES = 8 };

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
