/* Loops over the columns of a block. They go in runs of fixed length, which -O2 vectorises. */
#ifndef PACILE_CORE_OBJECTIVE_COLUMNS_H
#define PACILE_CORE_OBJECTIVE_COLUMNS_H

#include "core/matrix.h"

/* The squared norm of each column of x + factor · shift, where shift has the shape of x. */
void pc_column_squares(const pc_matrix *x, const double *shift, double factor, double *out);
void pc_scale_columns(pc_matrix *x, const double *factors);

#endif
