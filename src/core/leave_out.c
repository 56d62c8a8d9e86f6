#include "core/leave_out.h"

#include "core/vector.h"

/* Adds factor · v vᵀ to the upper triangle of each group's block. */
static void add_outer_products(const pc_left_out *groups, const double *v, double factor, double *block) {
  const size_t *rows = groups->rows;
  for (size_t group = 0; group < groups->count; group++) {
    size_t size = groups->sizes[group];
    for (size_t i = 0; i < size; i++, block += size)
      for (size_t j = i; j < size; j++)
        block[j] += factor * v[rows[i]] * v[rows[j]];
    rows += size;
  }
}

static void subtract_column(pc_matrix *x, size_t target, size_t source, double factor) {
  for (double *row = x->values; row < x->values + pc_stored(x); row += x->columns)
    row[target] -= factor * row[source];
}

/* Gaussian elimination on the upper triangle. M is positive definite, so it needs no pivoting. */
static void solve_block(double *m, const size_t *rows, size_t size, pc_matrix *residuals) {
  for (size_t i = 0; i < size; i++) {
    for (size_t j = i + 1; j < size; j++) {
      double factor = m[i * size + j] / m[i * size + i];
      for (size_t k = j; k < size; k++)
        m[j * size + k] -= factor * m[i * size + k];
      subtract_column(residuals, rows[j], rows[i], factor);
    }
  }
  for (size_t i = size; i-- > 0;) {
    for (size_t j = i + 1; j < size; j++)
      subtract_column(residuals, rows[i], rows[j], m[i * size + j]);
    for (size_t k = 0; k < residuals->rows; k++)
      residuals->values[k * residuals->columns + rows[i]] /= m[i * size + i];
  }
}

void pc_leave_groups_out(const pc_left_out *groups, pc_matrix *residuals, double *work) {
  size_t n = groups->factor->columns, columns = groups->vectors->columns;
  const double *diagonal = groups->factor->values, *below = diagonal + n;
  double *v = work, *unused_squares = v + columns, *block = unused_squares + columns;
  /* As in pc_tridiagonal_forms, F is Σ_k v_k v_kᵀ/D_k for v = L⁻¹U. */
  for (size_t k = 0; k < n; k++) {
    pc_vector()->recur_and_square(v, k > 0 ? -below[k - 1] : 0, groups->vectors->values + k * columns,
                                  unused_squares, 0, columns);
    add_outer_products(groups, v, (groups->is_dual ? 1 : -1) / diagonal[k], block);
  }
  add_outer_products(groups, groups->w, -1, block);
  const size_t *rows = groups->rows;
  for (size_t group = 0; group < groups->count; group++) {
    size_t size = groups->sizes[group];
    for (size_t i = 0; !groups->is_dual && i < size; i++)
      block[i * size + i] += 1;
    solve_block(block, rows, size, residuals);
    rows += size;
    block += size * size;
  }
}
