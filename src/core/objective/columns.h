/* Work on the columns of a block, each of which belongs to one row of the data. */
#ifndef PACILE_CORE_OBJECTIVE_COLUMNS_H
#define PACILE_CORE_OBJECTIVE_COLUMNS_H

#include "core/matrix.h"

/* Writes the squared norm of each column of x. */
void pc_column_squares(pc_matrix *x, double *out);
void pc_scale_columns(pc_matrix *x, const double *factors);

#endif
