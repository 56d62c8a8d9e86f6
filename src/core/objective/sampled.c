/*
 * The sampled gradients. Draw k is V = W + std · E, so its score is E / std. L is its mean of ‖r‖ over the
 * rows, and B its mean of ‖r‖². The first M draws give the gradient, and the M′ after them give â.
 */
#include <string.h>

#include "core/objective/objective.h"
#include "core/vector.h"

static double *noise_of(const pc_objective *objective, size_t draw) {
  return objective->noise + draw * pc_stored(&objective->gradient);
}

typedef struct {
  pc_objective *objective;
  size_t block;
  pc_rng_streams streams;
} draws_job;

static pc_share draws_of(const pc_objective *objective, pc_part part) {
  return pc_share_of(objective->samples + objective->baseline_samples, part);
}

/* If so, each part projects its own draws. Otherwise one product serves W and all of them. */
static bool is_thin(const pc_objective *objective) {
  return pc_design_is_thin(&objective->design, objective->maps.rows);
}

/* Every block is shared out alike, so that a draw stays in one core's cache throughout. */
static void share_draws(pc_task task, const draws_job *job) {
  pc_objective *objective = job->objective;
  double work = (double)pc_stored(&objective->maps) * (double)pc_design_block_rows(&objective->design, 0);
  size_t draws = objective->samples + objective->baseline_samples;
  pc_run_parts(task, job, (pc_workload){work, is_thin(objective) ? draws : 1, &objective->backoff});
}

static void draw_some(const void *argument, pc_part part) {
  const draws_job *job = argument;
  pc_objective *objective = job->objective;
  size_t parameters = pc_stored(&objective->gradient);
  pc_share draws = draws_of(objective, part);
  /* Claims the cache lines from the core that read them last, far faster than single stores would. */
  memset(noise_of(objective, draws.first), 0, (draws.end - draws.first) * parameters * sizeof(double));
  for (size_t k = draws.first; k < draws.end; k++) {
    double *noise = noise_of(objective, k), *drawn = objective->maps.values + (k + 1) * parameters;
    pc_rng_stream_normals(job->streams, k, noise, parameters);
    memcpy(drawn, objective->maps.values, parameters * sizeof *drawn);
    pc_add_scaled(drawn, noise, objective->std, parameters);
    objective->norm_sums[k] = objective->square_sums[k] = 0;
  }
}

static void draw(pc_objective *objective) {
  share_draws(draw_some, &(draws_job){objective, .streams = pc_rng_split(objective->rng)});
}

static void add_some_draws(const void *argument, pc_part part) {
  const draws_job *job = argument;
  pc_objective *objective = job->objective;
  pc_matrix targets = pc_design_targets(&objective->design, job->block);
  pc_share draws = draws_of(objective, part);
  double *projected = objective->residuals + pc_stored(&targets);
  if (is_thin(objective)) {
    pc_matrix maps = pc_row_range(&objective->maps, (draws.first + 1) * targets.rows,
                                  (draws.end - draws.first) * targets.rows);
    projected =
        objective->residuals + (draws.first + 1) * targets.rows * pc_design_block_rows(&objective->design, 0);
    pc_design_project_thin(&objective->design, job->block, &maps, projected);
  }
  for (size_t k = draws.first; k < draws.end; k++, projected += pc_stored(&targets)) {
    double sums[2];
    pc_vector()->sum_distances(&targets, projected, sums);
    objective->norm_sums[k] += sums[0];
    objective->square_sums[k] += sums[1];
  }
}

static void add_draws(pc_objective *objective, size_t block) {
  if (!is_thin(objective))
    pc_design_project(&objective->design, block, &objective->maps, objective->residuals);
  share_draws(add_some_draws, &(draws_job){objective, .block = block});
}

/* Adds the mean over the M draws of (L − a B) · score to the gradient, and returns the mean of L − a B. */
static double add_scores(pc_objective *objective, double a) {
  const pc_vector_kernels *vector = pc_vector();
  double count = (double)objective->samples * (double)objective->design.x.rows, mean = 0;
  for (size_t k = 0; k < objective->samples; k++) {
    double share = (objective->norm_sums[k] - a * objective->square_sums[k]) / count;
    vector->add_scaled(objective->gradient.values, noise_of(objective, k), share / objective->std,
                       pc_stored(&objective->gradient));
    mean += share;
  }
  return mean;
}

/* Equation 35. */
static double finish_score_function(pc_objective *objective) {
  return add_scores(objective, 0);
}

/* Also gathers E B by Proposition 12, and its gradient by Equation 44. */
static void add_draws_and_baseline(pc_objective *objective, size_t block) {
  const pc_design *design = &objective->design;
  pc_matrix residuals =
      pc_dense(design->dimension, pc_design_block_rows(design, block), objective->residuals);
  pc_matrix w = pc_row_range(&objective->maps, 0, design->dimension);
  add_draws(objective, block);
  if (is_thin(objective))
    pc_design_project(design, block, &w, residuals.values);
  double spread = pc_sum(design->squared_norms + block * PC_BLOCK_ROWS, residuals.columns);
  objective->total += pc_vector()->dot(residuals.values, residuals.values, pc_stored(&residuals)) +
                      objective->std * objective->std * (double)design->dimension * spread;
  pc_design_accumulate(design, block, residuals.values, &objective->gradient);
}

/*
 * Equations 39 to 41: the sample covariance of L · score and B · score over the variance of the second, both
 * summed over coordinates. L and B are divided by one draw's B, so that their squares can't overflow.
 */
static double estimate_coefficient(pc_objective *objective) {
  const pc_vector_kernels *vector = pc_vector();
  size_t n = pc_stored(&objective->gradient), first = objective->samples, count = objective->baseline_samples;
  double *l_sum = objective->work, *b_sum = objective->work + n;
  double covariance = 0, variance = 0, unit = objective->square_sums[first];
  memset(objective->work, 0, 2 * n * sizeof(double));
  for (size_t k = first; k < first + count; k++) {
    const double *noise = noise_of(objective, k);
    double l = objective->norm_sums[k] / unit, b = objective->square_sums[k] / unit;
    double squared_noise = vector->dot(noise, noise, n);
    covariance += l * b * squared_noise;
    variance += b * b * squared_noise;
    vector->add_scaled(l_sum, noise, l, n);
    vector->add_scaled(b_sum, noise, b, n);
  }
  covariance -= vector->dot(l_sum, b_sum, n) / (double)count;
  variance -= vector->dot(b_sum, b_sum, n) / (double)count;
  return variance > 0 ? covariance / variance : 0;
}

/* Equation 43. */
static double finish_control_variate(pc_objective *objective) {
  if (objective->baseline_samples > 0)
    objective->coefficient = estimate_coefficient(objective);
  double share = objective->coefficient / (double)objective->design.x.rows;
  pc_scale(objective->gradient.values, 2 * share, pc_stored(&objective->gradient));
  return add_scores(objective, objective->coefficient) + share * objective->total;
}

const pc_objective_method PC_SCORE_FUNCTION = {"score_function", draw, add_draws, finish_score_function};
const pc_objective_method PC_CONTROL_VARIATE = {"control_variate", draw, add_draws_and_baseline,
                                                finish_control_variate};
