#include "core/solvers/surrogate.h"

#include <math.h>
#include <string.h>

#include "core/vector.h"

/* Newton's method doubles its digits, so a last step this short leaves an error near its square. */
static const double SHORT_STEP = 1e-4;
enum { MOST_NEWTON_STEPS = 50 };

/* fmax and fmin are calls, which keep a loop from being vectorised. */
static inline double larger(double a, double b) {
  return a > b ? a : b;
}

static inline double at_most_zero(double value) {
  return value < 0 ? value : 0;
}

static inline double sign_of(double target) {
  return target > 0.5 ? 1 : -1;
}

static double differentiate_squared(pc_outputs row) {
  double loss = 0;
  for (size_t k = 0; k < row.count; k++) {
    double residual = row.scores[k] - row.targets[k];
    loss += residual * residual;
    row.scores[k] = 2 * residual;
  }
  return loss;
}

static void dual_step_squared(pc_outputs row, double diagonal, const double *guess) {
  (void)guess;
  double gain = 2 / (1 + 2 * diagonal);
  for (size_t k = 0; k < row.count; k++)
    row.scores[k] = gain * (row.targets[k] - row.scores[k]);
}

static inline double within(double value, double limit) {
  return -larger(-limit, -larger(-limit, value));
}

static double differentiate_huber(pc_outputs row) {
  double loss = 0;
  for (size_t k = 0; k < row.count; k++) {
    double residual = row.scores[k] - row.targets[k], near = within(residual, 1);
    loss += near * (2 * residual - near);
    row.scores[k] = 2 * near;
  }
  return loss;
}

static void dual_step_huber(pc_outputs row, double diagonal, const double *guess) {
  dual_step_squared(row, diagonal, guess);
  for (size_t k = 0; k < row.count; k++)
    row.scores[k] = within(row.scores[k], 2);
}

static double differentiate_margin(pc_outputs row) {
  double loss = 0;
  for (size_t k = 0; k < row.count; k++) {
    double sign = sign_of(row.targets[k]), shortfall = larger(0, 1 - sign * row.scores[k]);
    loss += shortfall * shortfall;
    row.scores[k] = -2 * sign * shortfall;
  }
  return loss;
}

static void dual_step_margin(pc_outputs row, double diagonal, const double *guess) {
  (void)guess;
  double gain = 2 / (1 + 2 * diagonal);
  for (size_t k = 0; k < row.count; k++) {
    double sign = sign_of(row.targets[k]);
    row.scores[k] = gain * sign * larger(0, 1 - sign * row.scores[k]);
  }
}

static double differentiate_logistic(pc_outputs row) {
  double loss = 0, *odds = row.spare;
  for (size_t k = 0; k < row.count; k++)
    odds[k] = -fabs(row.scores[k]);
  pc_vector()->exp(odds, row.count);
  for (size_t k = 0; k < row.count; k++) {
    double score = row.scores[k];
    loss += log1p(odds[k]) + (larger(0, score) - row.targets[k] * score);
    row.scores[k] = (score > 0 ? 1 : odds[k]) / (1 + odds[k]) - row.targets[k];
  }
  return loss;
}

/*
 * Solves z + diagonal · σ(z) = s + diagonal · t for the new score z. A positive root is mirrored to below
 * zero, where the left side is convex, and so Newton's method converges from anywhere.
 */
static void dual_step_logistic(pc_outputs row, double diagonal, const double *guess) {
  double *root = row.spare, *goal = root + row.count, *chance = goal + row.count, *side = row.scores;
  for (size_t k = 0; k < row.count; k++) {
    double from_middle = row.scores[k] + diagonal * (row.targets[k] - 0.5);
    side[k] = from_middle > 0 ? -1 : 1;
    goal[k] = diagonal / 2 - fabs(from_middle);
    root[k] = at_most_zero(side[k] * guess[k]);
  }
  double longest = INFINITY;
  for (int steps = 0; steps < MOST_NEWTON_STEPS && longest > SHORT_STEP; steps++) {
    memcpy(chance, root, row.count * sizeof *root);
    pc_vector()->exp(chance, row.count);
    longest = 0;
    for (size_t k = 0; k < row.count; k++) {
      double now = chance[k] / (1 + chance[k]), slope = now * (1 - now);
      double step = (goal[k] - root[k] - diagonal * now) / (1 + diagonal * slope);
      root[k] = at_most_zero(root[k] + step);
      chance[k] = now + slope * step;
      longest = larger(longest, fabs(step));
    }
  }
  for (size_t k = 0; k < row.count; k++)
    row.scores[k] = side[k] > 0 ? row.targets[k] - chance[k] : row.targets[k] - 1 + chance[k];
}

/* Replaces the scores by their softmax, and returns ln Σ eˢ. */
static double normalize_exponentials(double *scores, size_t count) {
  double top = -INFINITY;
  for (size_t k = 0; k < count; k++)
    top = larger(top, scores[k]);
  for (size_t k = 0; k < count; k++)
    scores[k] -= top;
  pc_vector()->exp(scores, count);
  double total = pc_sum(scores, count);
  pc_scale(scores, 1 / total, count);
  return top + log(total);
}

static double differentiate_softmax(pc_outputs row) {
  double matched = pc_vector()->dot(row.scores, row.targets, row.count);
  double loss = normalize_exponentials(row.scores, row.count) - matched;
  pc_add_scaled(row.scores, row.targets, -1, row.count);
  return loss;
}

/* Solves v + diagonal · eᵛ + level = s + diagonal · t and Σ eᵛ = 1 for the log-chances v, by Newton's method.
 */
static void dual_step_softmax(pc_outputs row, double diagonal, const double *guess) {
  double *logs = row.spare, *chance = logs + row.count, *give = chance + row.count, *goal = row.scores;
  memcpy(chance, guess, row.count * sizeof *guess);
  double level = normalize_exponentials(chance, row.count);
  for (size_t k = 0; k < row.count; k++) {
    goal[k] += diagonal * row.targets[k];
    logs[k] = guess[k] - level;
  }
  for (int steps = 1;; steps++) {
    double excess = -1, response = 0, longest = 0;
    for (size_t k = 0; k < row.count; k++) {
      give[k] = 1 / (1 + diagonal * chance[k]);
      excess += chance[k] * (1 + give[k] * (goal[k] - level - logs[k] - diagonal * chance[k]));
      response += chance[k] * give[k];
    }
    level += excess / response;
    for (size_t k = 0; k < row.count; k++) {
      double step = give[k] * (goal[k] - level - logs[k] - diagonal * chance[k]);
      chance[k] = logs[k] = at_most_zero(logs[k] + step);
      longest = larger(longest, fabs(step));
    }
    pc_vector()->exp(chance, row.count);
    if (!(longest > SHORT_STEP) || steps == MOST_NEWTON_STEPS)
      break;
  }
  double scale = 1 / pc_sum(chance, row.count);
  for (size_t k = 0; k < row.count; k++)
    row.scores[k] = row.targets[k] - scale * chance[k];
}

const pc_surrogate *pc_find_surrogate(const char *name) {
  static const pc_surrogate all[] = {
      {"squared", differentiate_squared, dual_step_squared},
      {"huber", differentiate_huber, dual_step_huber},
      {"margin", differentiate_margin, dual_step_margin},
      {"logistic", differentiate_logistic, dual_step_logistic},
      {"softmax", differentiate_softmax, dual_step_softmax},
  };
  for (size_t k = 0; k < sizeof all / sizeof *all; k++)
    if (strcmp(all[k].name, name) == 0)
      return &all[k];
  return NULL;
}
