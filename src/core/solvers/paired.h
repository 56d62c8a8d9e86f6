/*
 * A linear model of thousands of outputs, with weights only for the pairs of a feature and an output that
 * were seen together. Its pattern is a sparse matrix with a row for each feature and a last, full row for the
 * intercept. Time and memory then follow the non-zero cells, not the features times the outputs.
 */
#ifndef PACILE_CORE_SOLVERS_PAIRED_H
#define PACILE_CORE_SOLVERS_PAIRED_H

#include "core/link.h"
#include "core/matrix.h"

typedef struct {
  const pc_matrix *targets;
  size_t most;      /* outputs for one feature */
  double *strength; /* for each output; zero between calls */
  uint32_t *met;    /* room for each output */
} pc_pairing;

/* Lists, rising, the outputs that go most with a feature, given as its column of x. Returns their number. */
size_t pc_pair_feature(const pc_pairing *pairing, pc_row feature);

typedef struct {
  pc_link link; /* the loss is the one whose slope is link(scores) − targets */
  const pc_matrix *x, *targets;
  pc_matrix weights; /* sparse */
  double rate;
  double *slopes; /* one for each output */
} pc_descent;

/* A step of stochastic gradient descent for each of these rows. */
void pc_descend(const pc_descent *descent, const size_t *rows, size_t count);

#endif
