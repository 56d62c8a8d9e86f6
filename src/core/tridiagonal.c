#include "core/tridiagonal.h"

#include <math.h>
#include <string.h>

#include "core/lapack.h"
#include "core/vector.h"

pc_status pc_tridiagonalize(pc_matrix *a, pc_matrix *bands, double *work) {
  size_t n = a->rows;
  if (!pc_lower_triangle_is_finite(a))
    return PC_NOT_FINITE;
  if (n == 0)
    return PC_OK;
  int size = (int)n, work_size = (int)pc_min_size((PC_TRIDIAGONAL_WORK_ROWS - 1) * n, PC_MAX_SIDE), info = 0;
  bands->values[2 * n - 1] = 0;
  dsytrd_("U", &size, a->values, &size, bands->values, bands->values + n, work, work + n, &work_size, &info,
          1);
  dorgtr_("U", &size, a->values, &size, work, work + n, &work_size, &info, 1);
  return pc_all_finite(bands->values, 2 * n) ? PC_OK : PC_NOT_FINITE;
}

pc_status pc_tridiagonal_factor(pc_matrix *bands, double shift) {
  /* Rotations spread rounding errors of the largest entry's size over all of T. */
  const double least_pivot_share = 1e-13;
  size_t n = bands->columns;
  double *diagonal = bands->values, *beside = bands->values + n, largest = 0, carried = 0;
  for (size_t k = 0; k < n; k++)
    largest = fmax(largest, diagonal[k]);
  for (size_t k = 0; k < n; k++) {
    diagonal[k] += shift - carried;
    if (!(diagonal[k] > least_pivot_share * largest))
      return PC_SINGULAR;
    double multiplier = beside[k] / diagonal[k];
    carried = multiplier * beside[k];
    beside[k] = multiplier;
  }
  return PC_OK;
}

void pc_tridiagonal_solve(const pc_matrix *factor, pc_matrix *sides) {
  size_t n = factor->columns, width = sides->columns;
  const double *diagonal = factor->values, *below = factor->values + n;
  const pc_vector_kernels *vector = pc_vector();
  for (size_t k = 1; k < n; k++)
    vector->add_scaled(sides->values + k * width, sides->values + (k - 1) * width, -below[k - 1], width);
  for (size_t k = n; k-- > 0;) {
    double *row = sides->values + k * width;
    pc_scale(row, 1 / diagonal[k], width);
    if (k + 1 < n)
      vector->add_scaled(row, row + width, -below[k], width);
  }
}

/* The form is Σ_k v_k²/D_k for v = L⁻¹u, and L⁻¹ is a recurrence that runs for all columns at once. */
void pc_tridiagonal_forms(const pc_matrix *factor, const pc_matrix *vectors, double *out, double *work) {
  size_t n = factor->columns, count = vectors->columns;
  const pc_vector_kernels *vector = pc_vector();
  memset(out, 0, count * sizeof *out);
  memset(work, 0, count * sizeof *work);
  for (size_t k = 0; k < n; k++)
    vector->recur_and_square(work, k > 0 ? -factor->values[n + k - 1] : 0, vectors->values + k * count, out,
                             1 / factor->values[k], count);
}
