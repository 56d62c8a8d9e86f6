#include "core/read/assemble.h"

#include <string.h>

#include "core/read/date.h"
#include "core/sort.h"

static bool put(pc_sink *sink, size_t column, double value) {
  if (sink->values && !sink->column) {
    sink->values[column] = value;
    return true;
  }
  if (value == 0)
    return true;
  if (sink->values) {
    if (sink->count == sink->capacity)
      return false;
    sink->column[sink->count] = (uint32_t)column;
    sink->values[sink->count] = value;
  }
  sink->count++;
  return true;
}

static bool put_date(pc_sink *sink, const pc_move *move, double stamp) {
  double parts[PC_DATE_PARTS];
  bool fits = move->first_part + move->count <= PC_DATE_PARTS && pc_date_parts(stamp, parts);
  for (size_t k = 0; fits && k < move->count; k++)
    fits = put(sink, move->to + k, parts[move->first_part + k]);
  return fits;
}

static bool put_code(pc_sink *sink, const pc_move *move, double code) {
  bool fits = true;
  if (pc_is_missing(code)) {
    for (size_t k = 0; k < move->count; k++)
      fits &= put(sink, move->to + k, code);
    return fits;
  }
  if (move->dates)
    return put_date(sink, move, code);
  if (!(code >= 0 && code < (double)move->codes))
    return false;
  const size_t *start = move->code_start + (size_t)code;
  for (size_t k = start[0]; k < start[1]; k++)
    fits &= put(sink, move->column[k], move->value[k]);
  return fits;
}

static bool assemble_dense(const pc_assembly *assembly, const double *row, pc_sink *sink) {
  bool fits = true;
  for (const pc_move *move = assembly->moves; move < assembly->moves + assembly->count; move++) {
    if (move->codes)
      fits &= put_code(sink, move, row[move->from]);
    else if (sink->values && !sink->column)
      memcpy(sink->values + move->to, row + move->from, move->count * sizeof *row);
    else
      for (size_t k = 0; k < move->count; k++)
        fits &= put(sink, move->to + k, row[move->from + k]);
  }
  return fits;
}

static const pc_move *find_move(const pc_assembly *assembly, size_t column) {
  size_t low = 0, high = assembly->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (assembly->moves[middle].from <= column)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == 0)
    return NULL;
  const pc_move *move = assembly->moves + low - 1;
  return column - move->from < (move->codes ? 1 : move->count) ? move : NULL;
}

static bool assemble_sparse(const pc_assembly *assembly, pc_row row, pc_sink *sink) {
  bool fits = true;
  size_t next = 0;
  const pc_move *move = NULL;
  for (size_t k = 0; k <= row.count; k++) {
    size_t column = k < row.count ? row.column[k] : SIZE_MAX;
    for (; next < assembly->implied_count && assembly->moves[assembly->implied[next]].from <= column; next++)
      if (assembly->moves[assembly->implied[next]].from < column)
        fits &= put_code(sink, assembly->moves + assembly->implied[next], 0);
    /* Most cells are in the same run as the one before. */
    if (!move || move->codes || column - move->from >= move->count)
      move = k < row.count ? find_move(assembly, column) : NULL;
    if (move && move->codes)
      fits &= put_code(sink, move, row.values[k]);
    else if (move)
      fits &= put(sink, move->to + column - move->from, row.values[k]);
  }
  return fits;
}

bool pc_assemble_row(const pc_assembly *assembly, pc_row row, pc_sink *sink) {
  return row.column ? assemble_sparse(assembly, row, sink) : assemble_dense(assembly, row.values, sink);
}

typedef struct {
  uint32_t *column;
  double *values;
} sparse_cells;

static inline bool cell_precedes(const void *row, size_t a, size_t b) {
  return ((const sparse_cells *)row)->column[a] < ((const sparse_cells *)row)->column[b];
}

static inline void swap_cells(void *row, size_t a, size_t b) {
  sparse_cells *cells = row;
  PC_SWAP(uint32_t, cells->column[a], cells->column[b]);
  PC_SWAP(double, cells->values[a], cells->values[b]);
}

bool pc_sort_row(uint32_t *column, double *values, size_t count, size_t *repeated) {
  pc_sort((pc_sortable){&(sparse_cells){column, values}, cell_precedes, swap_cells}, count);
  for (size_t k = 1; k < count; k++) {
    if (column[k - 1] == column[k]) {
      *repeated = column[k];
      return false;
    }
  }
  return true;
}
