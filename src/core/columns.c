#include "core/columns.h"

#include <math.h>
#include <string.h>

#include "core/vector.h"

typedef struct {
  double *low, *high, *stored, *missing;
} tallies;

static void tally(const pc_matrix *x, pc_column_summary summary, tallies seen) {
  for (size_t j = 0; j < x->columns; j++) {
    summary.mean[j] = summary.spread[j] = summary.nonzero[j] = seen.stored[j] = seen.missing[j] = 0;
    seen.low[j] = INFINITY;
    seen.high[j] = -INFINITY;
  }
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    for (size_t k = 0; k < row.count; k++) {
      size_t j = pc_column_of(row, k);
      double value = row.values[k];
      if (isnan(value)) {
        seen.missing[j]++;
      } else if (value != 0) {
        summary.mean[j] += value;
        summary.nonzero[j]++;
        seen.low[j] = value < seen.low[j] ? value : seen.low[j];
        seen.high[j] = value > seen.high[j] ? value : seen.high[j];
      }
    }
  }
}

/* For a column whose sum or range overflows. In these units, neither do its squares. */
static void summarize_huge_column(const pc_matrix *x, size_t j, double known, pc_column_summary summary) {
  const double unit = 0x1p600;
  double mean = 0, squares = 0;
  for (int pass = 0; pass < 2; pass++)
    for (size_t i = 0; i < x->rows; i++) {
      double value = pc_get(x, i, j) / unit;
      mean += pass == 0 && !isnan(value) ? value / known : 0;
      squares += pass == 1 && !isnan(value) ? (value - mean) * (value - mean) / known : 0;
    }
  summary.mean[j] = mean * unit;
  summary.spread[j] = sqrt(squares) * unit;
}

/* Zeros are counted rather than visited, so dense and sparse storage give the same bits. Deviations are
 * measured in units of the column's range, where their squares neither overflow nor vanish. */
void pc_summarize_columns(const pc_matrix *x, pc_column_summary summary, double *work) {
  tallies seen = {work, work + x->columns, work + 2 * x->columns, work + 3 * x->columns};
  tally(x, summary, seen);
  double *range = seen.high, *known = seen.stored;
  for (size_t j = 0; j < x->columns; j++) {
    known[j] = (double)x->rows - seen.missing[j];
    double zeros = known[j] - summary.nonzero[j];
    bool spans_zero = zeros > 0 || known[j] == 0;
    double low = spans_zero ? fmin(seen.low[j], 0) : seen.low[j];
    range[j] = (spans_zero ? fmax(seen.high[j], 0) : seen.high[j]) - low;
    summary.mean[j] = range[j] > 0 ? summary.mean[j] / known[j] : low;
    if (range[j] > 0 && zeros > 0)
      summary.spread[j] = zeros * (summary.mean[j] / range[j]) * (summary.mean[j] / range[j]);
  }
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    for (size_t k = 0; k < row.count; k++) {
      size_t j = pc_column_of(row, k);
      if (range[j] > 0 && row.values[k] != 0 && !isnan(row.values[k])) {
        double deviation = (row.values[k] - summary.mean[j]) / range[j];
        summary.spread[j] += deviation * deviation;
      }
    }
  }
  for (size_t j = 0; j < x->columns; j++) {
    summary.spread[j] = range[j] > 0 ? range[j] * sqrt(summary.spread[j] / known[j]) : 0;
    if (!isfinite(summary.spread[j]))
      summarize_huge_column(x, j, known[j], summary);
  }
}

void pc_rescale_columns(pc_matrix *x, const double *shift, const double *divisor) {
  const pc_vector_kernels *vector = pc_vector();
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    for (size_t k = 0; row.column && shift && k < row.count; k++)
      row.values[k] -= shift[row.column[k]];
    for (size_t k = 0; row.column && divisor && k < row.count; k++)
      row.values[k] /= divisor[row.column[k]];
    if (!row.column && shift)
      vector->add_scaled(row.values, shift, -1, row.count);
    if (!row.column && divisor)
      vector->divide(row.values, divisor, false, row.count);
  }
}

void pc_fill_missing(pc_matrix *x, const double *fill) {
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    for (size_t k = 0; k < row.count; k++)
      if (pc_is_missing(row.values[k]))
        row.values[k] = fill[pc_column_of(row, k)];
  }
}

size_t pc_find_markers(const pc_matrix *x, const double *markers, bool mark) {
  size_t found = 0;
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    for (size_t k = 0; k < row.count; k++) {
      bool is_marker = row.values[k] == markers[pc_column_of(row, k)];
      found += is_marker;
      if (is_marker && mark)
        row.values[k] = pc_missing();
    }
  }
  return found;
}

void pc_normalize_rows(pc_matrix *x) {
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    double norm = pc_row_norm(row);
    if (norm > 0)
      pc_vector()->divide(row.values, &norm, true, row.count);
  }
}

void pc_round_rows(pc_matrix *x) {
  /* The odd factor keeps round scores, such as 1, away from where the exponent changes. */
  const double headroom = 1.37 * 0x1p28;
  const uint64_t exponent_bits = 0x7FF0000000000000U;
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    /* Four maxima at once, as each comparison waits for the last. */
    double most[4] = {0};
    size_t at = 0;
    for (; at + 4 <= row.count; at += 4)
#pragma GCC unroll 4
      for (size_t k = 0; k < 4; k++)
        most[k] = fabs(row.values[at + k]) > most[k] ? fabs(row.values[at + k]) : most[k];
    for (; at < row.count; at++)
      most[0] = fabs(row.values[at]) > most[0] ? fabs(row.values[at]) : most[0];
    double left = most[0] > most[1] ? most[0] : most[1], right = most[2] > most[3] ? most[2] : most[3];
    double largest = left > right ? left : right;
    /* Adding a large number and taking it away again drops the low bits. */
    double large = largest * headroom;
    uint64_t bits;
    memcpy(&bits, &large, sizeof bits);
    bits &= exponent_bits;
    memcpy(&large, &bits, sizeof large);
    large *= 1.5;
    for (size_t k = 0, count = isfinite(large) ? row.count : 0; k < count; k++)
      row.values[k] = (row.values[k] + large) - large;
  }
}
