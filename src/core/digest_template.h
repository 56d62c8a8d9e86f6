/* The kernels of core/digest.h, as part of vector_template.h. They are plain loops, which vectorise where the
 * processor can multiply 64-bit integers. */
#include "core/digest.h"

static TARGET void sum_terms(const pc_matrix *x, const uint64_t *keys, uint64_t *restrict sums) {
  for (size_t i = 0; i < x->rows && pc_is_sparse(x); i++) {
    pc_row row = pc_row_at(x, i);
    uint64_t sum = 0;
    for (size_t k = 0; k < row.count; k++)
      sum += pc_cell_term(row.values[k], pc_column_key(row.column[k]));
    sums[i] = sum;
  }
  for (size_t i = 0; i < x->rows && !pc_is_sparse(x); i++) {
    uint64_t sum = 0;
    for (size_t k = 0; k < x->columns; k++)
      sum += pc_cell_term(x->values[i * x->columns + k], keys[k]);
    sums[i] = sum;
  }
}

static TARGET void fold(const double *digests, const uint64_t *contents, double scale, double *restrict out,
                        size_t count) {
  for (size_t k = 0; k < count; k++)
    out[k] = scale * pc_fold(digests[k], contents[k]);
}

static TARGET uint64_t sum_digests(const double *digests, size_t count) {
  uint64_t sum = 0;
  for (size_t k = 0; k < count; k++)
    sum += pc_mix(~pc_digest_of(digests[k]));
  return sum;
}
