/*
 * The sampled gradients. Draw k is V = W + std · E, so its score is E / std. L is its mean of ‖r‖ over the
 * rows, and B its mean of ‖r‖². The first M draws give the gradient, and the M′ after them give â.
 */
#include <string.h>

#include "core/objective/columns.h"
#include "core/objective/objective.h"
#include "core/vector.h"

static pc_matrix mean_residuals(const pc_objective *objective, size_t block) {
  const pc_design *design = &objective->design;
  return pc_dense(design->dimension, pc_design_block_rows(design, block), objective->residuals);
}

static const double *noise_of(const pc_objective *objective, size_t draw) {
  return objective->maps.values + (draw + 1) * pc_stored(&objective->gradient);
}

static void add_draws(pc_objective *objective, size_t block) {
  const pc_vector_kernels *vector = pc_vector();
  pc_matrix residuals = mean_residuals(objective, block);
  size_t rows = residuals.columns;
  double norms[PC_BLOCK_ROWS], ones[PC_BLOCK_ROWS];
  for (size_t i = 0; i < rows; i++)
    ones[i] = 1;
  for (size_t k = 0; k < objective->samples + objective->baseline_samples; k++) {
    pc_column_squares(&residuals, residuals.values + (k + 1) * pc_stored(&residuals), objective->std, norms);
    objective->square_sums[k] += vector->dot(norms, ones, rows);
    vector->sqrt(norms, rows);
    objective->norm_sums[k] += vector->dot(norms, ones, rows);
  }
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
  pc_matrix residuals = mean_residuals(objective, block);
  add_draws(objective, block);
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

const pc_objective_method PC_SCORE_FUNCTION = {"score_function", true, add_draws, finish_score_function};
const pc_objective_method PC_CONTROL_VARIATE = {"control_variate", true, add_draws_and_baseline,
                                                finish_control_variate};
