/*
 * Four ways to the value and gradient of Equation 31,
 *
 *     J(W) = mean over rows of E‖target − V x‖ + λ‖W‖²,   V ~ N(W, std² I).
 *
 * An evaluation is pc_objective_start, then the method's add_block for each block, then pc_objective_finish.
 */
#ifndef PACILE_CORE_OBJECTIVE_OBJECTIVE_H
#define PACILE_CORE_OBJECTIVE_OBJECTIVE_H

#include "core/objective/design.h"
#include "core/parallel.h"
#include "core/rng.h"

typedef struct pc_objective pc_objective;

typedef struct {
  const char *name;
  /* Fills the rows of `maps` below W. NULL unless the method is sampled. */
  void (*draw)(pc_objective *objective);
  /* Projects a block into `residuals`, and takes it in. */
  void (*add_block)(pc_objective *objective, size_t block);
  /* Completes `gradient` and returns the value, both without the penalty. */
  double (*finish)(pc_objective *objective);
} pc_objective_method;

extern const pc_objective_method PC_RELAXED, PC_EXACT, PC_SCORE_FUNCTION, PC_CONTROL_VARIATE;

struct pc_objective {
  /* The caller sets these, and then calls pc_objective_lay_out. */
  const pc_objective_method *method;
  double std, lambda;
  size_t samples;          /* M; 0 unless the method is sampled */
  size_t baseline_samples; /* M′; with 0, `coefficient` stays as it is given */
  double coefficient;      /* â */
  pc_rng *rng;

  pc_design design;
  pc_backoff backoff;
  pc_matrix maps;     /* W, and below it each draw */
  double *noise;      /* the standard normal noise of each draw */
  pc_matrix gradient; /* the result */
  double *residuals;  /* maps · xᵀ over one block, less the targets in W's rows */
  double total;       /* the sum over rows of whatever the method computes exactly */
  /* The sums over rows of ‖r‖ and ‖r‖² for each draw, and room for two matrices of W's shape. */
  double *norm_sums, *square_sums, *work;
  double *row_weights; /* each row's gradient over its residual, for the relaxed and exact methods */
};

void pc_objective_lay_out(pc_objective *objective, const pc_matrix *x, size_t dimension, pc_arena *arena);

void pc_objective_start(pc_objective *objective, const double *w);
double pc_objective_finish(pc_objective *objective);

#endif
