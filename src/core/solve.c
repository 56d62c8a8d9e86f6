#include "core/solve.h"

#include <cblas.h>
#include <float.h>
#include <math.h>

#include "core/lapack.h"

static pc_status finite_status(const pc_matrix *x) {
  return pc_all_finite(x->values, pc_stored(x)) ? PC_OK : PC_NOT_FINITE;
}

/* Scales each equation by a power of two to a largest coefficient near 1, and returns the largest row sum. */
static double balance_rows(pc_matrix *a, pc_matrix *sides) {
  size_t n = a->rows;
  double norm = 0;
  for (size_t i = 0; i < n; i++) {
    double *row = a->values + i * n, largest = 0, sum = 0;
    for (size_t j = 0; j < n; j++)
      largest = fmax(largest, fabs(row[j]));
    int exponent = largest > 0 ? ilogb(largest) : 0;
    for (size_t j = 0; j < n; j++)
      sum += fabs(row[j] = ldexp(row[j], -exponent));
    for (size_t k = 0; k < sides->rows; k++)
      sides->values[k * n + i] = ldexp(sides->values[k * n + i], -exponent);
    norm = fmax(norm, sum);
  }
  return norm;
}

pc_status pc_solve(pc_matrix *a, pc_matrix *sides, double *work, int *pivots) {
  if (finite_status(a) != PC_OK || finite_status(sides) != PC_OK)
    return PC_NOT_FINITE;
  if (pc_stored(sides) == 0)
    return PC_OK;
  int n = (int)a->rows, count = (int)sides->rows, info = 0;
  double norm = balance_rows(a, sides), reciprocal_condition = 0;
  dgetrf_(&n, &n, a->values, &n, pivots, &info);
  if (info != 0 || finite_status(a) != PC_OK)
    return PC_SINGULAR;
  dgecon_("1", &n, a->values, &n, &norm, &reciprocal_condition, work, pivots + n, &info, 1);
  if (!(reciprocal_condition > DBL_EPSILON))
    return PC_SINGULAR;
  dgetrs_("T", &n, &count, a->values, &n, pivots, sides->values, &n, &info, 1);
  return finite_status(sides);
}

pc_status pc_cholesky(pc_matrix *a) {
  /* A pivot this small beside its own row is rounding noise, though LAPACK accepts it. */
  const double least_pivot_share = 1e-13;
  size_t n = a->rows;
  /* dpotrf reports success on NaN. */
  if (!pc_lower_triangle_is_finite(a))
    return PC_NOT_FINITE;
  int size = (int)n, info = 0;
  if (n > 0)
    dpotrf_("U", &size, a->values, &size, &info, 1);
  for (size_t i = 0; i < n && info == 0; i++) {
    double share = a->values[i * n + i] / pc_norm(a->values + i * n, i + 1);
    if (!(share * share > least_pivot_share))
      return PC_SINGULAR;
  }
  return info == 0 ? PC_OK : PC_SINGULAR;
}

void pc_triangular_solve(const pc_matrix *factor, bool transposed, pc_matrix *sides) {
  int n = (int)factor->rows;
  if (pc_stored(sides) > 0)
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, transposed ? CblasNoTrans : CblasTrans, CblasNonUnit,
                (int)sides->rows, n, 1, factor->values, n, sides->values, n);
}
