/* A link turns the sums of trees into estimates of the targets' means. */
#ifndef PACILE_CORE_TREES_LINK_H
#define PACILE_CORE_TREES_LINK_H

#include "core/matrix.h"

typedef enum {
  PC_IDENTITY,   /* for any targets, by squared error */
  PC_LOGISTIC,   /* for targets from 0 to 1, by log loss */
  PC_SOFTMAX,    /* for such targets that sum to 1 in each row */
  PC_EXPONENTIAL /* undoes the logarithm of a target */
} pc_link;

/* In place, with the C library's exp, so that plain Lua can repeat it bit for bit. */
void pc_link_row(pc_link link, double *scores, size_t count);

/* The same up to rounding, and several times as fast. means has the shape of the dense scores. */
void pc_link_rows(pc_link link, const pc_matrix *scores, double *means);

#endif
