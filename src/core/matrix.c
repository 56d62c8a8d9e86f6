#include "core/matrix.h"

#include <math.h>
#include <string.h>

#include "core/vector.h"

static const uint64_t MISSING_BITS = 0x7FF8000000004E41U;

double pc_missing(void) {
  double value;
  memcpy(&value, &MISSING_BITS, sizeof value);
  return value;
}

bool pc_is_missing(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return (bits << 1) == (MISSING_BITS << 1);
}

bool pc_all_finite(const double *values, size_t count) {
  /* The fast test fails only for squares that overflow, which the exact one then clears. */
  double squares = pc_vector()->dot(values, values, count);
  if (squares * 0 == 0)
    return true;
  for (size_t k = 0; k < count; k++)
    if (values[k] * 0 != 0)
      return false;
  return true;
}

bool pc_lower_triangle_is_finite(const pc_matrix *square) {
  for (size_t i = 0; i < square->rows; i++)
    if (!pc_all_finite(square->values + i * square->columns, i + 1))
      return false;
  return true;
}

double pc_get(const pc_matrix *x, size_t i, size_t j) {
  pc_row row = pc_row_at(x, i);
  if (!row.column)
    return row.values[j];
  size_t low = 0, high = row.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (row.column[middle] < j)
      low = middle + 1;
    else
      high = middle;
  }
  return low < row.count && row.column[low] == j ? row.values[low] : 0;
}

size_t pc_count_nonzero(const pc_matrix *x) {
  const double *values = x->values + pc_row_offset(x, 0);
  /* By the bits, which vectorises on every processor: only a zero is left with none once its sign is gone. */
  uint64_t count = 0;
  for (size_t k = 0, stored = pc_stored(x); k < stored; k++) {
    uint64_t bits = 0;
    memcpy(&bits, values + k, sizeof bits);
    count += ((bits & INT64_MAX) + INT64_MAX) >> 63;
  }
  return (size_t)count;
}

size_t pc_first_non_label(const double *values, size_t count) {
  uint64_t any = 0;
  for (size_t k = 0; k < count; k++) {
    double product = values[k] * (values[k] - 1);
    uint64_t bits = 0;
    memcpy(&bits, &product, sizeof bits);
    any |= bits;
  }
  size_t first = any << 1 ? 0 : count;
  while (first < count && values[first] * (values[first] - 1) == 0)
    first++;
  return first;
}

static void expand_row(pc_row row, double *out, size_t columns) {
  if (!row.column) {
    memcpy(out, row.values, columns * sizeof *out);
    return;
  }
  memset(out, 0, columns * sizeof *out);
  for (size_t k = 0; k < row.count; k++)
    out[row.column[k]] = row.values[k];
}

void pc_copy_row(const pc_matrix *x, size_t from, pc_matrix *out, size_t to) {
  pc_row row = pc_row_at(x, from);
  if (!pc_is_sparse(out)) {
    expand_row(row, out->values + to * out->columns, out->columns);
    return;
  }
  size_t next = out->row_start[to];
  for (size_t k = 0; k < row.count; k++) {
    if (row.values[k] != 0) {
      out->column[next] = (uint32_t)pc_column_of(row, k);
      out->values[next++] = row.values[k];
    }
  }
  out->row_start[to + 1] = next;
}

void pc_copy(const pc_matrix *x, pc_matrix *out) {
  if (!pc_is_sparse(x) && !pc_is_sparse(out)) {
    memmove(out->values, x->values, pc_stored(x) * sizeof(double));
    return;
  }
  if (pc_is_sparse(x) && pc_is_sparse(out) && pc_count_nonzero(x) == pc_stored(x)) {
    size_t from = x->row_start[0], to = out->row_start[0];
    memmove(out->values + to, x->values + from, pc_stored(x) * sizeof *x->values);
    memmove(out->column + to, x->column + from, pc_stored(x) * sizeof *x->column);
    for (size_t i = 1; i <= x->rows; i++)
      out->row_start[i] = x->row_start[i] - from + to;
    return;
  }
  for (size_t i = 0; i < x->rows; i++)
    pc_copy_row(x, i, out, i);
}

static void transpose_dense(const pc_matrix *x, pc_matrix *out) {
  enum { TILE = 16 };
  for (size_t top = 0; top < x->rows && x->columns > 0; top += TILE) {
    size_t bottom = pc_min_size(top + TILE, x->rows);
    for (size_t j = 0; j < x->columns; j++)
      for (size_t i = top; i < bottom; i++)
        out->values[j * x->rows + i] = x->values[i * x->columns + j];
  }
}

/* A counting sort by column. While it runs, row_start[j + 1] is where column j's next cell goes. */
static void transpose_sparse(const pc_matrix *x, pc_matrix *out) {
  size_t *next = out->row_start + 1;
  memset(out->row_start, 0, (out->rows + 1) * sizeof *next);
  for (size_t k = x->row_start[0]; k < x->row_start[x->rows]; k++)
    next[x->column[k]]++;
  for (size_t j = 0, total = 0; j < x->columns; j++) {
    size_t count = next[j];
    next[j] = total;
    total += count;
  }
  for (size_t i = 0; i < x->rows; i++) {
    for (size_t k = x->row_start[i]; k < x->row_start[i + 1]; k++) {
      size_t slot = next[x->column[k]]++;
      out->column[slot] = (uint32_t)i;
      out->values[slot] = x->values[k];
    }
  }
}

void pc_transpose(const pc_matrix *x, pc_matrix *out) {
  if (pc_is_sparse(x))
    transpose_sparse(x, out);
  else
    transpose_dense(x, out);
}

void pc_add_scaled(double *target, const double *source, double factor, size_t count) {
  pc_vector()->add_scaled(target, source, factor, count);
}

const double *pc_expand_row(const pc_matrix *x, size_t i, double *buffer) {
  expand_row(pc_row_at(x, i), buffer, x->columns);
  return buffer;
}

double pc_row_dot(pc_row row, const double *dense) {
  if (!row.column)
    return pc_vector()->dot(row.values, dense, row.count);
  double sum = 0;
  for (size_t k = 0; k < row.count; k++)
    sum += row.values[k] * dense[row.column[k]];
  return sum;
}

void pc_row_squared_norms(const pc_matrix *x, double *out) {
  const pc_vector_kernels *vector = pc_vector();
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    out[i] = vector->dot(row.values, row.values, row.count);
  }
}

void pc_column_sums(const pc_matrix *x, double *out) {
  memset(out, 0, x->columns * sizeof *out);
  for (size_t i = 0; i < x->rows; i++)
    pc_add_row(pc_row_at(x, i), 1, out);
}

void pc_scale(double *values, double factor, size_t count) {
  for (size_t k = 0; k < count; k++)
    values[k] *= factor;
}

/* Summing halves keeps the rounding error logarithmic in the count. */
double pc_sum(const double *values, size_t count) { /* NOLINT(misc-no-recursion) */
  enum { SHORT_RUN = 64 };
  if (count > SHORT_RUN)
    return pc_sum(values, count / 2) + pc_sum(values + count / 2, count - count / 2);
  double sum = 0;
  for (size_t k = 0; k < count; k++)
    sum += values[k];
  return sum;
}

double pc_row_square(pc_row row) {
  enum { SUMS = 8 };
  double sums[SUMS] = {0};
  size_t k = 0;
  for (; !row.column && k + SUMS <= row.count; k += SUMS)
    for (size_t j = 0; j < SUMS; j++)
      sums[j] += row.values[k + j] * row.values[k + j];
  for (; k < row.count; k++)
    sums[pc_column_of(row, k) % SUMS] += row.values[k] * row.values[k];
  return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

/* The root of the sum of squares, unless that has left a double's range. */
static double norm_from(double squares, const double *values, size_t count) {
  if (isnan(squares) || (squares > 1e-280 && squares < 1e280))
    return sqrt(squares);
  double largest = 0;
  for (size_t k = 0; k < count; k++)
    largest = fmax(largest, fabs(values[k]));
  if (largest == 0 || isinf(largest))
    return largest;
  squares = 0;
  for (size_t k = 0; k < count; k++)
    squares += (values[k] / largest) * (values[k] / largest);
  return largest * sqrt(squares);
}

double pc_norm(const double *values, size_t count) {
  return norm_from(pc_vector()->dot(values, values, count), values, count);
}

double pc_row_norm(pc_row row) {
  return norm_from(pc_row_square(row), row.values, row.count);
}
