/* Statistics and maps that treat each column, or each row, on its own. */
#ifndef PACILE_CORE_COLUMNS_H
#define PACILE_CORE_COLUMNS_H

#include "core/matrix.h"

/* One entry for each column. Missing cells are left out; a column with no other cell has zeros. */
typedef struct {
  double *mean;
  double *spread;  /* the standard deviation, with divisor m; exactly 0 for a constant column */
  double *nonzero; /* a count */
} pc_column_summary;

/* work holds 4 rows. */
void pc_summarize_columns(const pc_matrix *x, pc_column_summary summary, double *work);

/* Each stored cell becomes (cell − shift) / divisor, by its column. Either list may be NULL. */
void pc_rescale_columns(pc_matrix *x, const double *shift, const double *divisor);

void pc_fill_missing(pc_matrix *x, const double *fill);

/* Counts the stored cells that equal their column's marker, and with `mark` makes them missing. */
size_t pc_find_markers(const pc_matrix *x, const double *markers, bool mark);

/* Divides each row by its norm. A zero row stays. */
void pc_normalize_rows(pc_matrix *x);

/*
 * Rounds each row to about 24 bits of its largest cell. Cells that differ by rounding error alone become
 * equal, so a tie is broken by the decoder, and not by the batch, the thread count or the processor.
 */
void pc_round_rows(pc_matrix *x);

#endif
