#include "core/product.h"

#include <cblas.h>
#include <string.h>

#include "core/vector.h"

static pc_strided strided(const pc_matrix *x, bool transposed) {
  return transposed ? (pc_strided){x->values, 1, x->columns} : (pc_strided){x->values, x->columns, 1};
}

/* Packing pays only when every side is long. */
bool pc_suits_blas(size_t rows, size_t inner, size_t columns) {
  enum { THIN = 32, SMALL = 1 << 24 };
  if (pc_vector() == &pc_vector_portable)
    return true;
  return rows > THIN && inner > THIN && columns > THIN &&
         (double)rows * (double)inner * (double)columns > SMALL;
}

static double dot_rows(pc_row left, const pc_matrix *b, size_t j) {
  pc_row right = pc_row_at(b, j);
  if (!pc_is_sparse(b))
    return pc_row_dot(left, right.values);
  if (!left.column)
    return pc_row_dot(right, left.values);
  double sum = 0;
  for (size_t k = 0; k < left.count; k++)
    sum += left.values[k] * pc_get(b, j, left.column[k]);
  return sum;
}

/* out += a bᵀ, one dot product a cell. */
static void add_dots(const pc_matrix *a, const pc_matrix *b, pc_matrix *out) {
  for (size_t i = 0; i < a->rows; i++)
    for (size_t j = 0; j < b->rows; j++)
      out->values[i * b->rows + j] += dot_rows(pc_row_at(a, i), b, j);
}

static void clear_unless_adding(pc_matrix *out, int how) {
  if (!(how & PC_ACCUMULATE))
    memset(out->values, 0, pc_stored(out) * sizeof(double));
}

typedef struct {
  pc_strided a, b;
  size_t inner;
  bool adding;
  pc_matrix *out;
} thin_product;

static void multiply_thin_rows(const void *argument, pc_part part) {
  const thin_product *job = argument;
  pc_share share = pc_share_of(job->out->rows, part);
  pc_matrix rows = pc_row_range(job->out, share.first, share.end - share.first);
  pc_strided a = {job->a.values + share.first * job->a.row_step, job->a.row_step, job->a.column_step};
  pc_vector()->multiply(a, job->b, job->inner, job->adding, &rows);
}

static void multiply_dense(const pc_matrix *a, const pc_matrix *b, int how, pc_matrix *out,
                           pc_backoff *backoff) {
  enum { LEAST_PART_ROWS = 8 };
  bool transpose_a = how & PC_TRANSPOSE_A, transpose_b = how & PC_TRANSPOSE_B;
  size_t inner = transpose_a ? a->rows : a->columns;
  if (!transpose_a && (out->columns == 1 || (transpose_b && out->rows <= 2))) {
    pc_matrix columns_of_b = pc_dense(out->columns, inner, b->values);
    clear_unless_adding(out, how);
    add_dots(a, &columns_of_b, out);
  } else if (pc_suits_blas(out->rows, inner, out->columns)) {
    clear_unless_adding(out, how);
    cblas_dgemm(CblasRowMajor, transpose_a ? CblasTrans : CblasNoTrans,
                transpose_b ? CblasTrans : CblasNoTrans, (int)out->rows, (int)out->columns, (int)inner, 1,
                a->values, (int)a->columns, b->values, (int)b->columns, 1, out->values, (int)out->columns);
  } else {
    thin_product job = {strided(a, transpose_a), strided(b, transpose_b), inner, how & PC_ACCUMULATE, out};
    pc_run_parts(multiply_thin_rows, &job,
                 (pc_workload){(double)pc_stored(out) * (double)inner, out->rows / LEAST_PART_ROWS, backoff});
  }
}

/* out += a b or aᵀ b: each cell of a adds one row of b to one row of out. */
static void add_rows(const pc_matrix *a, bool transpose_a, const pc_matrix *b, pc_matrix *out) {
  for (size_t i = 0; i < a->rows; i++) {
    pc_row row = pc_row_at(a, i);
    if (!transpose_a && !pc_is_sparse(b)) {
      pc_vector()->combine_rows(row, b, out->values + i * out->columns);
      continue;
    }
    for (size_t k = 0; k < row.count; k++) {
      size_t j = pc_column_of(row, k);
      if (row.values[k] != 0)
        pc_add_row(pc_row_at(b, transpose_a ? i : j), row.values[k],
                   out->values + (transpose_a ? j : i) * out->columns);
    }
  }
}

static void add_both_transposed(const pc_matrix *a, const pc_matrix *b, pc_matrix *out) {
  for (size_t j = 0; j < b->rows; j++) {
    pc_row right = pc_row_at(b, j);
    for (size_t k = 0; k < right.count; k++) {
      pc_row left = pc_row_at(a, pc_column_of(right, k));
      for (size_t l = 0; l < left.count; l++)
        out->values[pc_column_of(left, l) * out->columns + j] += left.values[l] * right.values[k];
    }
  }
}

void pc_multiply(const pc_matrix *a, const pc_matrix *b, int how, pc_matrix *out) {
  pc_multiply_in_run(a, b, how, out, NULL);
}

void pc_multiply_in_run(const pc_matrix *a, const pc_matrix *b, int how, pc_matrix *out,
                        pc_backoff *backoff) {
  bool transpose_a = how & PC_TRANSPOSE_A, transpose_b = how & PC_TRANSPOSE_B;
  bool empty = a->rows == 0 || a->columns == 0 || pc_stored(out) == 0;
  if (!empty && !pc_is_sparse(a) && !pc_is_sparse(b)) {
    multiply_dense(a, b, how, out, backoff);
    return;
  }
  clear_unless_adding(out, how);
  if (empty)
    return;
  if (!transpose_b)
    add_rows(a, transpose_a, b, out);
  else if (!transpose_a)
    add_dots(a, b, out);
  else
    add_both_transposed(a, b, out);
}
