#include "core/tridiagonal.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#include "core/lapack.h"
#include "core/vector.h"

/*
 * Householder reflections clear the rows from the last up, a panel at a time, until a corner is left for one
 * call of LAPACK. Q then grows from that corner, a panel at a time. Row j keeps its reflection's vector
 * until then, and scales[j − 1] that reflection's scale. To LAPACK the rows are columns.
 */
enum { PANEL = (PC_TRIDIAGONAL_WORK_ROWS - 1) / 2, CORNER = 128 };

typedef struct {
  size_t n;
  double *a, *diagonal, *beside, *scales, *work;
} reduction;

static void reduce_panel(const reduction *r, size_t first) {
  int n = (int)r->n, panel = PANEL, end = (int)first + PANEL;
  dlatrd_("U", &end, &panel, r->a, &n, r->beside, r->scales, r->work, &n, 1);
  cblas_dsyr2k(CblasColMajor, CblasUpper, CblasNoTrans, (int)first, PANEL, -1, r->a + first * r->n, n,
               r->work, n, 1, r->a, n);
  for (size_t j = first; j < first + PANEL; j++)
    r->diagonal[j] = r->a[j * r->n + j];
}

static void solve_corner(const reduction *r, size_t corner) {
  int n = (int)r->n, size = (int)corner, work_size = size * 2 * PANEL, info = 0;
  dsytrd_("U", &size, r->a, &n, r->diagonal, r->beside, r->scales, r->work, &work_size, &info, 1);
  dorgtr_("U", &size, r->a, &n, r->scales, r->work, &work_size, &info, 1);
}

static void grow_rotation(const reduction *r, size_t first) {
  double *vectors = r->work, triangle[PANEL * PANEL];
  memcpy(vectors, r->a + first * r->n, PANEL * r->n * sizeof *vectors);
  for (size_t j = 0; j < first; j++)
    memset(r->a + j * r->n + first, 0, PANEL * sizeof *r->a);
  for (size_t j = first; j < first + PANEL; j++) {
    memset(r->a + j * r->n, 0, (first + PANEL) * sizeof *r->a);
    r->a[j * r->n + j] = 1;
  }
  int n = (int)r->n, panel = PANEL, size = (int)first + PANEL - 1;
  dlarft_("B", "C", &size, &panel, vectors, &n, r->scales + first - 1, triangle, &panel, 1, 1);
  dlarfb_("L", "N", "B", "C", &size, &size, &panel, vectors, &n, triangle, &panel, r->a, &n,
          vectors + PANEL * r->n, &n, 1, 1, 1, 1);
}

size_t pc_tridiagonal_steps(size_t n) {
  return n > CORNER ? (n - CORNER) / PANEL * 2 + 1 : n > 0;
}

pc_status pc_tridiagonal_step(pc_matrix *a, pc_matrix *bands, double *work, size_t step) {
  size_t n = a->rows, panels = pc_tridiagonal_steps(n) / 2, corner = n - panels * PANEL;
  reduction r = {n, a->values, bands->values, bands->values + n, work, work + n};
  if (step == 0 && !pc_lower_triangle_is_finite(a))
    return PC_NOT_FINITE;
  r.beside[n - 1] = 0;
  if (step < panels)
    reduce_panel(&r, n - (step + 1) * PANEL);
  else if (step == panels)
    solve_corner(&r, corner);
  else
    grow_rotation(&r, corner + (step - panels - 1) * PANEL);
  return step != panels || pc_all_finite(bands->values, 2 * n) ? PC_OK : PC_NOT_FINITE;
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
