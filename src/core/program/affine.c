/* Products whose sums run in one order for any number of rows and threads, which BLAS does not promise. */
#include <string.h>

#include "core/parallel.h"
#include "core/program/program.h"
#include "core/vector.h"

static void add_row(const pc_affine *affine, pc_row row, double *out) {
  const pc_vector_kernels *vector = pc_vector();
  const pc_matrix *weights = affine->weights;
  if (affine->by_output) {
    for (size_t j = 0; j < weights->rows; j++)
      out[j] += vector->dot(row.values, weights->values + j * row.count, row.count);
  } else if (pc_is_sparse(weights)) {
    for (size_t k = 0; k < row.count; k++)
      if (row.values[k] != 0)
        pc_add_row(pc_row_at(weights, pc_column_of(row, k)), row.values[k], out);
  } else if (row.column) {
    vector->combine_rows(row, weights, out);
  } else {
    for (size_t first = 0; first < row.count; first += PC_INNER_BLOCK) {
      pc_matrix block = pc_row_range(weights, first, pc_min_size(PC_INNER_BLOCK, row.count - first));
      vector->combine_rows((pc_row){block.rows, row.values + first, NULL}, &block, out);
    }
  }
}

static void apply(const pc_affine *affine, const pc_matrix *x, pc_matrix *out) {
  size_t size = out->columns * sizeof *out->values;
  for (size_t i = 0; i < x->rows; i++) {
    if (affine->intercept)
      memcpy(out->values + i * out->columns, affine->intercept, size);
    else
      memset(out->values + i * out->columns, 0, size);
  }
  if (x->rows > 1 && !affine->by_output && !pc_is_sparse(x) && !pc_is_sparse(affine->weights)) {
    pc_vector()->multiply((pc_strided){x->values, x->columns, 1},
                          (pc_strided){affine->weights->values, out->columns, 1}, x->columns, true, out);
    return;
  }
  for (size_t i = 0; i < x->rows; i++)
    add_row(affine, pc_row_at(x, i), out->values + i * out->columns);
}

typedef struct {
  const pc_affine *affine;
  const pc_matrix *x, *out;
} product;

static void apply_part(const void *job, pc_part part) {
  const product *given = job;
  pc_share share = pc_share_of(given->x->rows, part);
  pc_matrix x = pc_row_range(given->x, share.first, share.end - share.first),
            out = pc_row_range(given->out, share.first, x.rows);
  apply(given->affine, &x, &out);
}

void pc_apply_affine(const pc_affine *affine, const pc_matrix *x, pc_matrix *out) {
  if (x->rows == 1)
    apply(affine, x, out);
  else
    pc_run_parts(
        apply_part, &(product){affine, x, out},
        (pc_workload){.multiplications = (double)pc_stored(x) * (double)out->columns, .pieces = x->rows});
}
