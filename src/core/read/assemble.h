/* Moves the columns of a file, as they were scanned, to their places in x or y. */
#ifndef PACILE_CORE_READ_ASSEMBLE_H
#define PACILE_CORE_READ_ASSEMBLE_H

#include "core/matrix.h"

/*
 * A run of `count` columns that moves as it is, or one column of codes from 0. Code c stands for the cells
 * from code_start[c] up to code_start[c + 1]. A missing code makes `count` columns missing. A column
 * of dates becomes `count` of their parts, from `first_part` on.
 */
typedef struct {
  size_t from, to, count;
  size_t codes; /* 0 for a run, and 1 for dates */
  bool dates;
  size_t first_part;
  const size_t *code_start;
  const uint32_t *column;
  const double *value;
} pc_move;

typedef struct {
  const pc_move *moves; /* in rising order of `from`, without overlap */
  size_t count;
  const size_t *implied; /* the moves whose code 0, which a sparse row leaves out, stands for cells */
  size_t implied_count;
} pc_assembly;

/* Where cells go. With no values they are only counted, and with no columns the row is dense and zeroed. */
typedef struct {
  double *values;
  uint32_t *column;
  size_t count, capacity;
} pc_sink;

/* False if a cell is no code of its move, or a sparse sink is full. */
bool pc_assemble_row(const pc_assembly *assembly, pc_row row, pc_sink *sink);

/* Sorts the cells of a sparse row. False if a column occurs twice; *repeated is then that column. */
bool pc_sort_row(uint32_t *column, double *values, size_t count, size_t *repeated);

#endif
