#include "core/bound/inverse.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Each test gives way by more than its own rounding error, so that rounding never rules out a true risk. */
static const double RELATIVE_SLACK = 1e-13;
static const double TAIL_SLACK = 2e-11;

/* Enough for the whole binomial tail up to about 10^9 rows. Past that, its rest is bounded from above. */
enum { MAX_TAIL_TERMS = 1 << 17 };

double pc_round_up(double value) {
  return value + 8 * DBL_EPSILON * fabs(value);
}

typedef bool (*risk_test)(double risk, const void *evidence);

/* Non-negative doubles are ordered as their bits are, so this bisection ends between neighbours. */
static double first_ruled_out(double low, risk_test rules_out, const void *evidence) {
  double high = 1;
  uint64_t low_bits, high_bits;
  low = fabs(low); /* −0 has its sign bit set */
  memcpy(&low_bits, &low, sizeof low);
  memcpy(&high_bits, &high, sizeof high);
  while (low_bits + 1 < high_bits) {
    uint64_t bits = low_bits + (high_bits - low_bits) / 2;
    double middle;
    memcpy(&middle, &bits, sizeof middle);
    if (rules_out(middle, evidence)) {
      high_bits = bits;
      high = middle;
    } else {
      low_bits = bits;
    }
  }
  return fmin(1, pc_round_up(high));
}

/* gap − from · ln(to / from), where gap is to − from. A series avoids the cancellation at a small gap. */
static double deviance(double from, double to, double gap) {
  if (from == 0)
    return gap;
  double x = gap / from;
  if (fabs(x) > 0.25)
    return gap - from * (isinf(x) ? log(to) - log(from) : log(to / from));
  double sum = 0;
  for (int power = 30; power >= 2; power--)
    sum = 1.0 / power - x * sum;
  return gap * x * sum;
}

/* kl(q ‖ p) as a sum of two terms that are never negative. */
static double coin_kl(double q, double p) {
  return deviance(q, p, p - q) + deviance(1 - q, 1 - p, q - p);
}

typedef struct {
  double risk, budget;
} kl_evidence;

static bool kl_rules_out(double p, const void *evidence) {
  const kl_evidence *seen = evidence;
  return coin_kl(seen->risk, p) > seen->budget * (1 + RELATIVE_SLACK);
}

double pc_kl_inverse(double risk, double budget) {
  return first_ruled_out(risk, kl_rules_out, &(kl_evidence){risk, budget});
}

/* ln n! less Stirling's formula. lgamma would lose digits here, and it writes to a global. */
static double stirling_error(double n) {
  if (n < 20)
    return log(tgamma(n + 1) / (sqrt(2 * M_PI * n) * pow(n, n) * exp(-n)));
  double s = 1 / (n * n);
  return (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s / 1188)))) / n;
}

/* ln P(Binomial(m, p) = k) for 0 < k < m, in a form that keeps its digits at any m. */
static double log_binomial_mass(double k, double m, double p) {
  double correction = stirling_error(m) - stirling_error(k) - stirling_error(m - k);
  return correction - m * coin_kl(k / m, p) + 0.5 * log(m / (2 * M_PI * k * (m - k)));
}

/* P(count ≤ k) / P(count = k), for p ≥ k / m. The ratios fall, so a geometric series covers the rest. */
static double tail_over_mass(double k, double m, double p) {
  double odds = (1 - p) / p, sum = 0, term = 1;
  for (int taken = 0;; taken++) {
    double count = k - taken;
    double ratio = odds * count / (m - count + 1);
    if (count == 0 || term < DBL_EPSILON * sum || taken == MAX_TAIL_TERMS)
      return ratio < 1 ? sum + term / (1 - ratio) : INFINITY;
    sum += term;
    term *= ratio;
  }
}

typedef struct {
  double errors, m, log_delta;
} binomial_evidence;

static bool binomial_rules_out(double p, const void *evidence) {
  const binomial_evidence *seen = evidence;
  double log_tail =
      log_binomial_mass(seen->errors, seen->m, p) + log(tail_over_mass(seen->errors, seen->m, p));
  return log_tail < seen->log_delta * (1 + RELATIVE_SLACK) - TAIL_SLACK;
}

double pc_binomial_inverse(double errors, double m, double delta) {
  if (errors == 0)
    return fmin(1, pc_round_up(-expm1(log(delta) / m)));
  return first_ruled_out(errors / m, binomial_rules_out, &(binomial_evidence){errors, m, log(delta)});
}

typedef struct {
  const double *stakes, *log_risks;
  size_t count;
  double m, log_delta;
} mixture_evidence;

/* Scaling each wealth by delta first keeps the terms that matter near 1. One that overflows decides alone. */
static bool mixture_rules_out(double p, const void *evidence) {
  const mixture_evidence *seen = evidence;
  double sum = 0;
  for (size_t k = 0; k < seen->count; k++) {
    double growth = -log1p(-seen->stakes[k] * p) - pc_round_up(seen->log_risks[k]);
    sum += exp(seen->m * growth + seen->log_delta * (1 + RELATIVE_SLACK));
  }
  return sum > (double)seen->count * (1 + RELATIVE_SLACK);
}

double pc_mixture_inverse(const double *stakes, const double *log_risks, size_t count, double m,
                          double delta) {
  return first_ruled_out(0, mixture_rules_out, &(mixture_evidence){stakes, log_risks, count, m, log(delta)});
}
