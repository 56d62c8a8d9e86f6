/*
 * The convex losses that a linear model is fitted under. Each compares one row's scores s with its targets t.
 *
 *   squared    Σ (s − t)²
 *   huber      Σ (s − t)² up to a distance of 1, and 2|s − t| − 1 beyond
 *   margin     Σ max(0, 1 − (2t − 1) s)², for targets of 0 or 1
 *   logistic   Σ ln(1 + eˢ) − t s, for targets from 0 to 1
 *   softmax    ln Σ eˢ − Σ t s, for targets that sum to 1
 */
#ifndef PACILE_CORE_SOLVERS_SURROGATE_H
#define PACILE_CORE_SOLVERS_SURROGATE_H

#include <stddef.h>

/* One row's outputs. `spare` has room for PC_SURROGATE_SPARE times as many cells. */
typedef struct {
  size_t count;
  double *scores;
  const double *targets;
  double *spare;
} pc_outputs;

enum { PC_SURROGATE_SPARE = 3 };

typedef struct {
  const char *name;
  /* Returns the loss, and replaces each score by the loss's slope in it. */
  double (*differentiate)(pc_outputs row);
  /* The exact step of dual coordinate ascent: it replaces the scores s by the a that solves a = −slope(z),
   * for z = s + diagonal · a. `diagonal` is the cost times the row's squared length. `guess` is near z. */
  void (*dual_step)(pc_outputs row, double diagonal, const double *guess);
} pc_surrogate;

/* NULL for an unknown name. */
const pc_surrogate *pc_find_surrogate(const char *name);

#endif
