/*
 * With b = d/2 and x = ‖r‖² / (2q²), the mean is √2 q · Γ(b + ½)/Γ(b) · ₁F₁(−½; b; −x). The power series of
 * ₁F₁ cancels ruinously, so it is summed in one of two other ways.
 */
#include "core/objective/expected_norm.h"

#include <math.h>

static const double NEGLIGIBLE = 1e-17;

/* Past x = 2b + 40, the terms of the expansion in 1/x at least halve, and what it leaves out is below e⁻⁴⁰.
 */
static const double FAR_MARGIN = 40;

/* Γ(a + ½) / Γ(a), by its asymptotic series once the recurrence has made a large. */
static double half_step_ratio(double a) {
  double above = 1, below = 1;
  while (a < 24) {
    above *= a;
    below *= a + 0.5;
    a++;
  }
  double s = 1 / (a * a);
  return above / below * sqrt(a) * exp(-(1.0 / 8 - s * (1.0 / 192 - s * (1.0 / 640 - s * 17 / 14336))) / a);
}

typedef struct {
  double chance, value, slope;
} poisson_sums;

static void add_term(poisson_sums *sums, double chance, double ratio, double a) {
  sums->chance += chance;
  sums->value += chance * ratio;
  sums->slope += chance * ratio / a;
}

/*
 * The length is q times a central chi variable with d + 2J degrees of freedom, for J Poisson with mean x.
 * All terms are positive. They are taken outward from the mode, and normalised by their own total.
 */
static pc_radial poisson_mixture(double x, double b, double q) {
  size_t mode = (size_t)x;
  double ratio_at_mode = half_step_ratio(b + (double)mode);
  poisson_sums sums = {0};
  double chance = 1, ratio = ratio_at_mode;
  for (size_t j = mode; chance > NEGLIGIBLE; j++) {
    double a = b + (double)j;
    add_term(&sums, chance, ratio, a);
    chance *= x / (double)(j + 1);
    ratio *= (a + 0.5) / a;
  }
  chance = 1, ratio = ratio_at_mode;
  for (size_t j = mode; j > 0 && chance > NEGLIGIBLE; j--) {
    double a = b + (double)(j - 1);
    chance *= (double)j / x;
    ratio *= a / (a + 0.5);
    add_term(&sums, chance, ratio, a);
  }
  return (pc_radial){M_SQRT2 * q * sums.value / sums.chance, sums.slope / (sums.chance * M_SQRT2 * q)};
}

/* ‖r‖ Σ (−½)ₙ (½ − b)ₙ / (n! xⁿ), and its derivative term by term. */
static pc_radial far_expansion(double x, double b, double norm) {
  double term = 1, value = 0, slope = 0;
  for (int step = 0; step < x && fabs(term) > NEGLIGIBLE; step++) {
    double n = step;
    value += term;
    slope += (1 - 2 * n) * term;
    term *= (n - 0.5) * (n + 0.5 - b) / ((n + 1) * x);
  }
  return (pc_radial){norm * value, slope / norm};
}

pc_radial pc_expected_norm(double squared_norm, double variance, size_t dimension) {
  double b = (double)dimension / 2, x = squared_norm / (2 * variance);
  if (isnan(x)) /* both are 0, or one has overflowed */
    return (pc_radial){squared_norm, 0};
  if (x > 2 * b + FAR_MARGIN)
    return far_expansion(x, b, sqrt(squared_norm));
  return poisson_mixture(x, b, sqrt(variance));
}
