#include "core/gram.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#include "core/vector.h"

static void add_by_blas(const pc_matrix *x, bool by_columns, pc_matrix *out) {
  if (pc_stored(x) > 0)
    cblas_dsyrk(CblasRowMajor, CblasLower, by_columns ? CblasTrans : CblasNoTrans, (int)out->rows,
                (int)(by_columns ? x->rows : x->columns), 1, x->values, (int)x->columns, 1, out->values,
                (int)out->rows);
}

void pc_add_row_gram(const pc_matrix *x, pc_matrix *out) {
  add_by_blas(x, false, out);
}

/* On narrow rows dsyrk spends much of its time packing them, while the vector kernel reads them in place.
 * dsyrk catches up at a width that grows with the vectors', and sooner if it has more threads to use. */
static bool beats_blas(size_t columns) {
  enum { COLUMNS_PER_LANE = 56 };
  size_t widest =
      COLUMNS_PER_LANE * pc_vector()->lanes * pc_most_parts() / (size_t)openblas_get_num_threads();
  return pc_vector() != &pc_vector_portable && columns <= widest;
}

typedef struct {
  const pc_matrix *x, *transposed; /* only a sparse x needs its transpose */
  pc_matrix *out;
} gram_job;

enum { BAND_ROWS = 8 };

/* Where a part's rows begin, so that each part has about the same area of the triangle. */
static size_t band_start(size_t rows, size_t index, size_t count) {
  double start = (double)rows * sqrt((double)index / (double)count);
  return index == count ? rows : pc_min_size(rows, (size_t)(start / BAND_ROWS + 0.5) * BAND_ROWS);
}

static void add_band(const void *argument, pc_part part) {
  const gram_job *job = argument;
  size_t rows = job->out->rows;
  pc_matrix top = pc_row_range(job->out, 0, band_start(rows, part.index + 1, part.count));
  pc_vector()->add_gram(job->x, band_start(rows, part.index, part.count), &top);
}

void pc_add_column_gram(const pc_matrix *x, pc_matrix *out, pc_backoff *backoff) {
  double multiplications = (double)pc_stored(x) * (double)x->columns / 2;
  if (beats_blas(x->columns))
    pc_run_parts(add_band, &(gram_job){x, NULL, out},
                 (pc_workload){multiplications, x->columns / BAND_ROWS, backoff});
  else
    add_by_blas(x, true, out);
}

size_t pc_column_gram_rows(size_t columns) {
  return beats_blas(columns) ? 1024 : 4096;
}

/* One row of out is finished at a time, so the scattered writes stay in the cache. */
static void add_sparse_band(const void *argument, pc_part part) {
  const gram_job *job = argument;
  const pc_matrix *x = job->x, *transposed = job->transposed;
  size_t rows = job->out->rows, end = band_start(rows, part.index + 1, part.count);
  for (size_t i = band_start(rows, part.index, part.count); i < end; i++) {
    double *sums = job->out->values + i * job->out->columns;
    for (size_t k = x->row_start[i]; k < x->row_start[i + 1]; k++) {
      size_t start = transposed->row_start[x->column[k]];
      const uint32_t *sharing = transposed->column + start;
      const double value = x->values[k], *shared = transposed->values + start;
      /* Row i is among those that share this column, so it ends the loop. */
#pragma GCC unroll 4
      for (size_t l = 0; sharing[l] < i; l++)
        sums[sharing[l]] += value * shared[l];
      sums[i] += value * value;
    }
  }
}

void pc_add_sparse_gram(const pc_matrix *x, const pc_matrix *transposed, pc_matrix *out) {
  const double scattered_cost = 16; /* in multiplications of a dense product */
  double stored = (double)pc_stored(x), least_pairs = stored * stored / (2 * (double)x->columns + 1);
  pc_run_parts(add_sparse_band, &(gram_job){x, transposed, out},
               (pc_workload){scattered_cost * least_pairs, x->rows / BAND_ROWS, NULL});
}

void pc_find_origin(const pc_matrix *x, double *origin, double *work) {
  /* A mean within 32 spreads of zero costs three digits at most. */
  const double harmless_squared_ratio = 1024;
  enum { DENSE_SAMPLE = 256 };
  double *squares = work, *present = work + x->columns;
  memset(work, 0, 2 * x->columns * sizeof *work);
  memset(origin, 0, x->columns * sizeof *origin);
  if (x->rows == 0)
    return;
  pc_add_row(pc_row_at(x, 0), 1, origin);
  size_t stride = pc_is_sparse(x) ? 1 : (x->rows + DENSE_SAMPLE - 1) / DENSE_SAMPLE;
  double sampled = 0;
  for (size_t i = 0; i < x->rows; i += stride, sampled++) {
    pc_row row = pc_row_at(x, i);
    for (size_t k = 0; k < row.count; k++) {
      size_t j = pc_column_of(row, k);
      squares[j] += (row.values[k] - origin[j]) * (row.values[k] - origin[j]);
      present[j]++;
    }
  }
  for (size_t j = 0; j < x->columns; j++)
    if (present[j] < sampled || origin[j] * origin[j] <= harmless_squared_ratio * (squares[j] / sampled))
      origin[j] = 0;
}
