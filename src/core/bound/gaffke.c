/*
 * The average exceeds t exactly when S = Σ Eᵢ (xᵢ − t) is positive, for independent exponential Eᵢ. Each way
 * to find the chance of that errs upward, and the result is a t at which the chance was found to be at most
 * δ.
 */
#include "core/bound/gaffke.h"

#include <math.h>

#include "core/bound/inverse.h"

enum { MOST_BY_RECURSION = 256, GRID = 2048, MOST_NODES = 512, MOST_STEPS = 200 };

/* More than the rounding error in the logarithm of a chance. */
static const double TAIL_SLACK = 1e-11;

/* The losses, with the added 1 as the last of them. */
typedef struct {
  double values[GRID + 2], counts[GRID + 2];
  size_t size;
  double m, log_delta;
} histogram;

static void append(histogram *seen, double value, double count) {
  seen->values[seen->size] = value;
  seen->counts[seen->size++] = count;
  seen->m += count;
}

static double grid_point(size_t bin) {
  return (double)(bin * bin) / (GRID * GRID);
}

/* The bound rises with each loss, so a long list may be rounded up onto a grid. */
static void append_rounded(histogram *seen, pc_losses losses) {
  double *counts = seen->counts;
  for (size_t k = 0; k < losses.size; k++) {
    size_t bin = (size_t)(sqrt(losses.values[k]) * GRID);
    counts[bin + (grid_point(bin) < losses.values[k])] += losses.counts ? losses.counts[k] : 1;
  }
  for (size_t bin = 0; bin <= GRID; bin++)
    if (counts[bin] > 0)
      append(seen, grid_point(bin), counts[bin]);
}

/* P(S > 0) as a race: of a positive term and a negative one, the shorter is used up first. */
static double log_tail_by_recursion(const histogram *seen, double t) {
  double gaps[MOST_BY_RECURSION + 1], wins[MOST_BY_RECURSION + 1] = {0};
  size_t above = 0;
  for (size_t k = 0; k < seen->size; k++)
    for (int copy = 0; seen->values[k] > t && copy < seen->counts[k]; copy++) {
      gaps[++above] = seen->values[k] - t;
      wins[above] = 1;
    }
  for (size_t k = 0; k < seen->size; k++)
    for (int copy = 0; seen->values[k] < t && copy < seen->counts[k]; copy++) {
      double below = t - seen->values[k];
      for (size_t j = 1; j <= above; j++)
        wins[j] = (gaps[j] * wins[j] + below * wins[j - 1]) / (gaps[j] + below);
    }
  return log(wins[above]);
}

/* Where M(λ) / λ is least between 0 and the pole, for the moment generating function M of S. */
static double saddle_point(const histogram *seen, double t, double pole) {
  double low = 0, high = pole;
  for (int step = 0; step < 48; step++) {
    double middle = (low + high) / 2, slope = -1 / middle;
    for (size_t k = 0; k < seen->size; k++)
      slope += seen->counts[k] * (seen->values[k] - t) / (1 - middle * (seen->values[k] - t));
    *(slope < 0 ? &low : &high) = middle;
  }
  return (low + high) / 2;
}

/*
 * P(S > 0) is the integral of M(λ) / 2πiλ along the line λ = c + iy. The trapezoid rule adds only aliases of
 * the tail, which are positive. Beyond the last node |M| falls at least as y^−decay, which bounds what is cut
 * off.
 */
static double log_tail_by_inversion(const histogram *seen, double t) {
  double pole = 1 / (1 - t), c = saddle_point(seen, t, pole), log_chernoff = 0, mean = 0, variance = 0;
  for (size_t k = 0; k < seen->size; k++) {
    double gap = seen->values[k] - t;
    log_chernoff -= seen->counts[k] * log1p(-c * gap);
    mean += seen->counts[k] * gap;
    variance += seen->counts[k] * gap * gap;
  }
  if (log_chernoff < seen->log_delta - 5 || mean > 5 * sqrt(variance))
    return fmin(0, log_chernoff); /* far from the quantile */
  double step = 2 * M_PI * fmin(c, pole - c) / (30 - seen->log_delta), sum = step / (2 * c), rest = INFINITY;
  for (int node = 1; node <= MOST_NODES && rest > 1e-13 * fabs(sum); node++) {
    double y = node * step, log_modulus = 0, phase = 0, decay = 0;
    for (size_t k = 0; k < seen->size; k++) {
      double gap = seen->values[k] - t, slope = y * gap / (1 - c * gap);
      log_modulus -= seen->counts[k] * log1p(slope * slope) / 2;
      phase += seen->counts[k] * atan(slope);
      decay += seen->counts[k] * slope * slope / (1 + slope * slope);
    }
    sum += step * exp(log_modulus) * (c * cos(phase) + y * sin(phase)) / (c * c + y * y);
    rest = exp(log_modulus) / decay;
  }
  return log_chernoff + fmin(0, log((sum + rest) / M_PI));
}

/* Positive while t is too low. */
static double excess(const histogram *seen, double t) {
  double log_tail = (seen->m <= MOST_BY_RECURSION ? log_tail_by_recursion : log_tail_by_inversion)(seen, t);
  return log_tail - seen->log_delta + TAIL_SLACK * (1 + sqrt(seen->m) / 100);
}

/* Bisection until both ends are near the root, and then the Illinois method. */
static double quantile(const histogram *seen) {
  double ends[2] = {0, 1}, excesses[2] = {-seen->log_delta, -INFINITY};
  for (int step = 0, last = -1; step < MOST_STEPS && ends[1] - ends[0] > 1e-14 * ends[1]; step++) {
    double share = excesses[1] > -5 && excesses[0] < -0.9 * seen->log_delta
                       ? fmin(0.999, fmax(0.001, excesses[0] / (excesses[0] - excesses[1])))
                       : 0.5;
    double t = ends[0] + share * (ends[1] - ends[0]), found = excess(seen, t);
    int side = found <= 0;
    if (side && found > -TAIL_SLACK)
      return t;
    excesses[!side] /= side == last && share != 0.5 ? 2 : 1;
    ends[side] = t;
    excesses[side] = found;
    last = side;
  }
  return ends[1];
}

double pc_gaffke(pc_losses losses, double delta) {
  double least = 1, most_below_one = 0, ones = 0, m = 0;
  for (size_t k = 0; k < losses.size; k++) {
    double value = losses.values[k], count = losses.counts ? losses.counts[k] : 1;
    least = fmin(least, value);
    most_below_one = value < 1 ? fmax(most_below_one, value) : most_below_one;
    ones += value == 1 ? count : 0;
    m += count;
  }
  /* With one value beside 1, the weight of the ones is a beta variable: Clopper and Pearson's bound. */
  if (most_below_one <= least && delta <= 0.5) {
    double share = pc_binomial_inverse(ones, m, delta);
    return least == 0 ? share : fmin(1, pc_round_up(least + (1 - least) * share));
  }
  histogram seen = {.log_delta = log(delta)};
  if (losses.size > GRID)
    append_rounded(&seen, losses);
  for (size_t k = 0; losses.size <= GRID && k < losses.size; k++)
    append(&seen, losses.values[k], losses.counts ? losses.counts[k] : 1);
  append(&seen, 1, 1);
  return fmin(1, pc_round_up(quantile(&seen)));
}
