/* Products whose sums run in one order for any storage and any number of rows and threads, which BLAS does
 * not promise. */
#include <string.h>

#include "core/program/program.h"
#include "core/vector.h"

/* With more outputs, it is faster to read the weights in their order than to keep sums in registers. */
enum { MANY_OUTPUTS = 128 };

/* `out` starts as zeros. */
static void multiply_row(const pc_vector_kernels *vector, const pc_affine *affine, pc_row row, double *out) {
  const pc_matrix *weights = affine->weights;
  if (!pc_is_sparse(weights) && (row.column || weights->columns < MANY_OUTPUTS)) {
    vector->combine_rows(row, weights, out);
    return;
  }
  for (size_t k = 0; k < row.count; k++)
    if (row.values[k] != 0)
      pc_add_row(pc_row_at(weights, pc_column_of(row, k)), row.values[k], out);
}

/* Sparse weights have few cells for each input, so the inner loop is over some rows that stay in the cache.
 */
static void multiply_by_sparse(const pc_matrix *x, const pc_matrix *weights, pc_matrix *out) {
  enum { TILE = 16 };
  size_t inputs = x->columns, outputs = out->columns;
  for (size_t top = 0; top < x->rows; top += TILE) {
    size_t count = pc_min_size(TILE, x->rows - top);
    for (size_t k = 0; k < inputs; k++) {
      const double *from = x->values + top * inputs + k;
      for (size_t cell = weights->row_start[k]; cell < weights->row_start[k + 1]; cell++) {
        double *to = out->values + top * outputs + weights->column[cell], weight = weights->values[cell];
        for (size_t i = 0; i < count; i++)
          to[i * outputs] += from[i * inputs] * weight;
      }
    }
  }
}

static void dot_with_outputs(const pc_affine *affine, const pc_matrix *x, pc_matrix *out) {
  const pc_vector_kernels *vector = pc_vector();
  const double *weights = affine->weights->values, *intercept = affine->intercept;
  for (size_t i = 0, count = x->columns, outputs = out->columns; i < x->rows; i++)
    for (size_t j = 0; j < outputs; j++) {
      double sum = vector->dot(x->values + i * count, weights + j * count, count);
      out->values[i * outputs + j] = intercept ? sum + intercept[j] : sum;
    }
}

static void apply(const pc_affine *affine, const pc_matrix *x, pc_matrix *out) {
  const pc_vector_kernels *vector = pc_vector();
  const double *intercept = affine->intercept;
  if (affine->by_output) {
    dot_with_outputs(affine, x, out);
    return;
  }
  bool together = x->rows > 1 && x->columns > 0 && !pc_is_sparse(x);
  if (together && !pc_is_sparse(affine->weights)) {
    vector->multiply((pc_strided){x->values, x->columns, 1},
                     (pc_strided){affine->weights->values, out->columns, 1}, x->columns, false, out);
  } else {
    memset(out->values, 0, x->rows * out->columns * sizeof *out->values);
    if (together)
      multiply_by_sparse(x, affine->weights, out);
    for (size_t i = 0; !together && i < x->rows; i++)
      multiply_row(vector, affine, pc_row_at(x, i), out->values + i * out->columns);
  }
  /* In a loop of its own, as reading a row's sums back at once would wait for their masked store. */
  for (size_t i = 0; intercept && i < x->rows; i++)
    for (size_t j = 0, count = out->columns; j < count; j++)
      out->values[i * count + j] += intercept[j];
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

void pc_apply_affine(const pc_affine *affine, const pc_matrix *x, pc_matrix *out, pc_backoff *backoff) {
  if (x->rows == 1)
    apply(affine, x, out);
  else
    pc_run_parts(apply_part, &(product){affine, x, out},
                 (pc_workload){(double)pc_stored(x) * (double)out->columns, x->rows, backoff});
}
