/* A view of a matrix, dense by rows or sparse in CSR form, and the work on it that needs no BLAS. */
#ifndef PACILE_CORE_MATRIX_H
#define PACILE_CORE_MATRIX_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* BLAS counts in int. */
#define PC_MAX_SIDE ((size_t)INT_MAX)

typedef struct {
  size_t rows, columns;
  double *values;
  size_t *row_start; /* rows + 1 offsets into values; NULL when dense */
  uint32_t *column;  /* each value's column, strictly rising within a row; NULL when dense */
} pc_matrix;

/* The stored cells of one row. In a dense row, column is NULL and the k-th value is in column k. */
typedef struct {
  size_t count;
  double *values;
  const uint32_t *column;
} pc_row;

static inline pc_matrix pc_dense(size_t rows, size_t columns, double *values) {
  return (pc_matrix){rows, columns, values, NULL, NULL};
}

static inline bool pc_is_sparse(const pc_matrix *x) {
  return x->row_start != NULL;
}

/* The index in values of row i's first cell. Row x->rows marks the end. */
static inline size_t pc_row_offset(const pc_matrix *x, size_t i) {
  return pc_is_sparse(x) ? x->row_start[i] : i * x->columns;
}

static inline size_t pc_stored(const pc_matrix *x) {
  return pc_row_offset(x, x->rows) - pc_row_offset(x, 0);
}

static inline pc_row pc_row_at(const pc_matrix *x, size_t i) {
  size_t start = pc_row_offset(x, i);
  return (pc_row){pc_row_offset(x, i + 1) - start, x->values + start,
                  pc_is_sparse(x) ? x->column + start : NULL};
}

static inline size_t pc_column_of(pc_row row, size_t k) {
  return row.column ? row.column[k] : k;
}

/* A view of `count` rows from row `first`. A sparse view keeps its parent's offsets. */
static inline pc_matrix pc_row_range(const pc_matrix *x, size_t first, size_t count) {
  if (pc_is_sparse(x))
    return (pc_matrix){count, x->columns, x->values, x->row_start + first, x->column};
  return pc_dense(count, x->columns, x->values + first * x->columns);
}

static inline size_t pc_min_size(size_t a, size_t b) {
  return a < b ? a : b;
}

/* A missing cell is a NaN with a payload of its own, so that a NaN from arithmetic is still an error. */
double pc_missing(void);
bool pc_is_missing(double value);

bool pc_all_finite(const double *values, size_t count);
bool pc_lower_triangle_is_finite(const pc_matrix *square);
double pc_get(const pc_matrix *x, size_t i, size_t j);
size_t pc_count_nonzero(const pc_matrix *x);

/* Copies into either storage. A sparse out needs room for the non-zero cells. */
void pc_copy(const pc_matrix *x, pc_matrix *out);
/* out has the storage of x, and room for as many cells. */
void pc_transpose(const pc_matrix *x, pc_matrix *out);
/* Writes row `from` of x as row `to` of out. The rows of a sparse out are written in order. */
void pc_copy_row(const pc_matrix *x, size_t from, pc_matrix *out, size_t to);

void pc_add_scaled(double *target, const double *source, double factor, size_t count);

/* out += factor · row, for a dense out. Inline, as sparse rows are often only a cell or two. */
static inline void pc_add_row(pc_row row, double factor, double *out) {
  if (!row.column)
    pc_add_scaled(out, row.values, factor, row.count);
  for (size_t k = 0; row.column && k < row.count; k++)
    out[row.column[k]] += factor * row.values[k];
}

/* The place of the first value that is neither 0 nor 1, or else count. */
size_t pc_first_non_label(const double *values, size_t count);

const double *pc_expand_row(const pc_matrix *x, size_t i, double *buffer);

/* Every cell of row i. A sparse row is spread out in the buffer. */
static inline const double *pc_dense_row(const pc_matrix *x, size_t i, double *buffer) {
  return pc_is_sparse(x) ? pc_expand_row(x, i, buffer) : x->values + i * x->columns;
}

double pc_row_dot(pc_row row, const double *dense);
void pc_scale(double *values, double factor, size_t count);
double pc_sum(const double *values, size_t count);
/* The Euclidean norm, safe from overflow and underflow. */
double pc_norm(const double *values, size_t count);
/* A row's squared norm and its norm, with the same bits whether it is stored dense or sparse. */
double pc_row_square(pc_row row);
double pc_row_norm(pc_row row);
void pc_row_squared_norms(const pc_matrix *x, double *out);
void pc_column_sums(const pc_matrix *x, double *out);

#endif
