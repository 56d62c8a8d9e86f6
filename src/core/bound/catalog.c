/* Numbers of theorems and equations are those of arXiv:2012.03780. See docs/theory/inequalities.md. */
#include "core/bound/catalog.h"

#include <float.h>
#include <math.h>

#include "core/bound/gaffke.h"
#include "core/bound/inverse.h"

/* Bounds on a loss in [0, 1] */

/*
 * Theorem 5 bounds −ln E exp(−ζ) by `empirical` plus the price below. Where exp(−ζ) ≤ 1 − slope · Δ, the
 * risk is then at most (1 − exp(−empirical − price)) / slope.
 */
static pc_bound_result through_theorem_5(const pc_bound_input *in, double empirical, double kl,
                                         double slope) {
  double complexity = kl / in->m, confidence = -log(in->delta) / in->m;
  double uncapped = pc_round_up(-expm1(-(empirical + complexity + confidence)) / slope);
  return (pc_bound_result){.value = fmin(1, uncapped),
                           .terms = {{"empirical", empirical},
                                     {"complexity", complexity},
                                     {"confidence", confidence},
                                     {"factor", 1 / slope},
                                     {"uncapped", uncapped}}};
}

static pc_bound_result with_term(pc_bound_result result, const char *name, double value) {
  size_t free_slot = 0;
  while (result.terms[free_slot].name)
    free_slot++;
  result.terms[free_slot].name = name;
  result.terms[free_slot].value = value;
  return result;
}

/* Theorem 6: ζ = Δ / a, with Proposition 7. */
static pc_bound_result classification(const pc_bound_input *in) {
  return through_theorem_5(in, in->risk / in->a, in->kl, -expm1(-1) / in->a);
}

/* ζ = c Δ, and exp(−c Δ) lies below its chord. */
static pc_bound_result catoni(const pc_bound_input *in) {
  return through_theorem_5(in, in->c * in->risk, in->kl, -expm1(-in->c));
}

/* ζ = −ln(1 − stake · Δ), for which the inequality is an equality. */
static pc_bound_result betting(const pc_bound_input *in) {
  return through_theorem_5(in, in->log_risk, in->kl, in->stake);
}

/* Theorem 24, repaired: ζ = 2‖Y − Vx‖², and E exp(−ζ) = S^(−d/2) exp(−2‖Y − Wx‖² / S) with S = 1 + 4s². */
static pc_bound_result kde(const pc_bound_input *in) {
  double spread = 2 * in->variance;
  double noise = in->dimension * (pc_round_up(spread) - 0.5 * log1p(2 * spread));
  pc_bound_result result = through_theorem_5(in, 2 * in->squared_risk + noise, in->squared_norm / spread,
                                             -expm1(-1 / (1 + 2 * spread)));
  return with_term(result, "noise", noise);
}

/* Equation 48 as printed, which is false. */
static pc_bound_result kde_as_published(const pc_bound_input *in) {
  return through_theorem_5(in, 2 * in->squared_risk, 9.0 / 8 * in->squared_norm, -expm1(-1) / 5);
}

static pc_bound_result through_kl_inverse(const pc_bound_input *in, double kl, double log_moment) {
  double complexity = kl / in->m, confidence = (log_moment - log(in->delta)) / in->m;
  return (pc_bound_result){
      .value = pc_kl_inverse(in->risk, complexity + confidence),
      .terms = {{"empirical", in->risk}, {"complexity", complexity}, {"confidence", confidence}}};
}

static pc_bound_result kl(const pc_bound_input *in) {
  return through_kl_inverse(in, in->kl, log(2 * sqrt(in->m)));
}

static pc_bound_result chernoff(const pc_bound_input *in) {
  return through_kl_inverse(in, 0, 0);
}

static pc_bound_result binomial(const pc_bound_input *in) {
  if (in->errors > in->m)
    return (pc_bound_result){.refusal = "errors can't exceed m"};
  return (pc_bound_result){.value = pc_binomial_inverse(in->errors, in->m, in->delta),
                           .terms = {{"empirical", in->errors / in->m}}};
}

static pc_bound_result gaffke(const pc_bound_input *in) {
  if (in->counts.items && in->counts.count != in->losses.count)
    return (pc_bound_result){.refusal = "counts must hold one number for each of the losses"};
  return (pc_bound_result){
      .value = pc_gaffke((pc_losses){in->losses.items, in->counts.items, in->losses.count}, in->delta)};
}

static pc_bound_result betting_mixture(const pc_bound_input *in) {
  if (in->log_risks.count != in->stakes.count)
    return (pc_bound_result){.refusal = "log_risks must hold one number for each stake"};
  return (pc_bound_result){
      .value = pc_mixture_inverse(in->stakes.items, in->log_risks.items, in->stakes.count, in->m, in->delta),
      .terms = {{"confidence", -log(in->delta) / in->m}}};
}

/* Bounds on other quantities */

static pc_bound_result product(double factor, const char *name, double term) {
  return (pc_bound_result){.value = pc_round_up(factor * term), .terms = {{"factor", factor}, {name, term}}};
}

/* Theorem 3. */
static pc_bound_result strong_comparison(const pc_bound_input *in) {
  return product(2 * in->c_delta, "distance", in->distance);
}

/* Theorem 4. */
static pc_bound_result comparison(const pc_bound_input *in) {
  return product(2 * in->c_delta, "distance", sqrt(in->squared_distance));
}

/* Theorem 5. The risk may be negative, so each part is rounded up alone. */
static pc_bound_result exponential_moment(const pc_bound_input *in) {
  double complexity = in->kl / in->m, confidence = -log(in->delta) / in->m;
  return (pc_bound_result){
      .value = pc_round_up(in->risk) + pc_round_up(complexity + confidence),
      .terms = {{"empirical", in->risk}, {"complexity", complexity}, {"confidence", confidence}}};
}

/* Proposition 7. */
static pc_bound_result exponential_identity(const pc_bound_input *in) {
  return product(in->a / -expm1(-1), "saturation", -expm1(-in->x / in->a));
}

/* Equation 22, with 1 + 1/F(t) = 1 / (1 − t). */
static double epsilon(const pc_bound_input *in) {
  double scaled_norm = in->target_norm * pow(in->m, in->alpha - 0.5);
  double range = scaled_norm * scaled_norm / (2 * (1 - in->t));
  double each_parameter = log1p(scaled_norm * sqrt(in->t / (2 * (1 - in->t)))) - 0.5 * log1p(-in->t);
  return (range + in->parameters * each_parameter) / pow(in->m, in->alpha);
}

static pc_bound_result through_theorem_9(const pc_bound_input *in, double factor) {
  double rate = pow(in->m, in->alpha), penalty = epsilon(in);
  double complexity = in->kl / rate, confidence = (M_LN2 - log(in->delta)) / rate;
  return (pc_bound_result){.value = pc_round_up(factor * (in->risk + complexity + confidence + penalty)),
                           .terms = {{"empirical", in->risk},
                                     {"complexity", complexity},
                                     {"confidence", confidence},
                                     {"epsilon", penalty},
                                     {"factor", factor}}};
}

/* Theorem 9. */
static pc_bound_result absolute_regression(const pc_bound_input *in) {
  return through_theorem_9(in, 1);
}

/* Theorem 10, which is Theorem 9 inside Theorem 3. */
static pc_bound_result excess_risk(const pc_bound_input *in) {
  return through_theorem_9(in, 2 * in->c_delta);
}

/* Theorem 25, with q = 3. */
static pc_bound_result ridge_excess_risk(const pc_bound_input *in) {
  double kappa = in->kappa, norm = in->regressor_norm;
  if (sqrt(in->m) < 9 * kappa * kappa * (log(in->m) - log(in->delta)))
    return (pc_bound_result){.refusal = "m is too small: the theorem needs sqrt(m) >= 9 kappa^2 ln(m/delta)"};
  double constant = 16 * (kappa * (1 + kappa * norm) + kappa * hypot(1, norm) + norm);
  double rate = (log(4) - log(in->delta)) / pow(in->m, 0.25);
  return with_term(product(3 * in->c_delta * constant, "rate", rate), "constant", constant);
}

/* The catalog */

#define BELOW_ONE (1 - DBL_EPSILON / 2)
#define MAX_COUNT 0x1p53

static const pc_bound_domain FINITE = {"a finite number", -DBL_MAX, DBL_MAX, false};
static const pc_bound_domain POSITIVE = {"a number above 0", DBL_TRUE_MIN, DBL_MAX, false};
static const pc_bound_domain NON_NEGATIVE = {"a number of at least 0", 0, DBL_MAX, false};
static const pc_bound_domain FROM_ONE = {"a number of at least 1", 1, DBL_MAX, false};
static const pc_bound_domain UNIT = {"a number from 0 to 1", 0, 1, false};
static const pc_bound_domain OPEN_UNIT = {"a number strictly between 0 and 1", DBL_TRUE_MIN, BELOW_ONE,
                                          false};
static const pc_bound_domain UP_TO_ONE = {"a number above 0 and at most 1", DBL_TRUE_MIN, 1, false};
static const pc_bound_domain WHOLE = {"a whole number from 0 to 2^53", 0, MAX_COUNT, true};
static const pc_bound_domain COUNT = {"a whole number from 1 to 2^53", 1, MAX_COUNT, true};
static const pc_bound_domain FROM_SIX = {"a whole number from 6 to 2^53", 6, MAX_COUNT, true};

// clang-format off
#define OPTIONAL(name, domain, fallback) {#name, offsetof(pc_bound_input, name), &(domain), false, fallback}
#define FIELD(name, domain) OPTIONAL(name, domain, NAN)
#define OPTIONAL_LIST(name, domain, fallback) {#name, offsetof(pc_bound_input, name), &(domain), true, fallback}
#define LIST(name, domain) OPTIONAL_LIST(name, domain, NAN)
#define NAMED(formula) #formula, formula

#define DELTA FIELD(delta, OPEN_UNIT)
#define ROWS FIELD(m, COUNT)
#define KL FIELD(kl, NON_NEGATIVE)
#define C_DELTA FIELD(c_delta, POSITIVE)
#define SLACK OPTIONAL(a, FROM_ONE, 1)
#define PRIOR FIELD(alpha, UP_TO_ONE), FIELD(t, OPEN_UNIT), FIELD(target_norm, NON_NEGATIVE)
#define REGRESSION FIELD(risk, NON_NEGATIVE), KL, ROWS, FIELD(parameters, FROM_SIX)
#define SQUARES FIELD(squared_risk, NON_NEGATIVE), FIELD(squared_norm, NON_NEGATIVE), ROWS

static const pc_bound CATALOG[] = {
    {NAMED(classification), {DELTA, SLACK}, {FIELD(risk, UNIT), KL, ROWS}},
    {NAMED(catoni), {DELTA, FIELD(c, POSITIVE)}, {FIELD(risk, UNIT), KL, ROWS}},
    {NAMED(kl), {DELTA}, {FIELD(risk, UNIT), KL, ROWS}},
    {NAMED(chernoff), {DELTA}, {FIELD(risk, UNIT), ROWS}},
    {NAMED(binomial), {DELTA}, {FIELD(errors, WHOLE), ROWS}},
    {NAMED(gaffke), {DELTA}, {LIST(losses, UNIT), OPTIONAL_LIST(counts, COUNT, 0)}},
    {NAMED(betting), {DELTA, FIELD(stake, OPEN_UNIT)}, {FIELD(log_risk, NON_NEGATIVE), KL, ROWS}},
    {NAMED(betting_mixture), {DELTA, LIST(stakes, OPEN_UNIT)}, {LIST(log_risks, NON_NEGATIVE), ROWS}},
    {NAMED(kde), {DELTA, FIELD(variance, POSITIVE)}, {SQUARES, FIELD(dimension, COUNT)}},
    {NAMED(kde_as_published), {DELTA}, {SQUARES}},
    {NAMED(strong_comparison), {C_DELTA}, {FIELD(distance, NON_NEGATIVE)}},
    {NAMED(comparison), {C_DELTA}, {FIELD(squared_distance, NON_NEGATIVE)}},
    {NAMED(exponential_moment), {DELTA}, {FIELD(risk, FINITE), KL, ROWS}},
    {NAMED(exponential_identity), {SLACK}, {FIELD(x, UNIT)}},
    {NAMED(absolute_regression), {DELTA, PRIOR}, {REGRESSION}},
    {NAMED(excess_risk), {DELTA, PRIOR, C_DELTA}, {REGRESSION}},
    {NAMED(ridge_excess_risk), {DELTA, C_DELTA, FIELD(kappa, POSITIVE), FIELD(regressor_norm, NON_NEGATIVE)}, {ROWS}},
    {0}};
// clang-format on

const pc_bound *pc_bound_catalog(void) {
  return CATALOG;
}
