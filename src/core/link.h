/* A link turns a model's scores into estimates of the targets' means. */
#ifndef PACILE_CORE_LINK_H
#define PACILE_CORE_LINK_H

#include "core/matrix.h"

typedef enum {
  PC_IDENTITY,   /* for any targets, by squared error */
  PC_LOGISTIC,   /* for targets from 0 to 1, by log loss */
  PC_SOFTMAX,    /* for such targets that sum to 1 in each row */
  PC_EXPONENTIAL /* undoes the logarithm of a target */
} pc_link;

/* In place, with the C library's exp, so that plain Lua can repeat it bit for bit. */
void pc_link_row(pc_link link, double *scores, size_t count);

/* The same up to rounding, and several times as fast. means may be the scores. */
void pc_link_block(pc_link link, const double *scores, double *means, size_t rows, size_t columns);
/* That again on a dense matrix, shared among threads. */
void pc_link_rows(pc_link link, const pc_matrix *scores, double *means);

#endif
