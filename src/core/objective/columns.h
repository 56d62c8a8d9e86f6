/* Work on the columns of a block, each of which belongs to one row of the data. */
#ifndef PACILE_CORE_OBJECTIVE_COLUMNS_H
#define PACILE_CORE_OBJECTIVE_COLUMNS_H

#include "core/matrix.h"

/* Sets shift = x + factor · shift, and writes the squared norm of each of its columns. shift may be x. */
void pc_column_squares(const pc_matrix *x, double *shift, double factor, double *out);
void pc_scale_columns(pc_matrix *x, const double *factors);

#endif
