/* The largest risk that the evidence leaves plausible. Every result here errs upward. */
#ifndef PACILE_CORE_BOUND_INVERSE_H
#define PACILE_CORE_BOUND_INVERSE_H

#include <stddef.h>

/* Raises a value past the rounding error of the few operations that made it. */
double pc_round_up(double value);

/* The largest p with kl(risk ‖ p) ≤ budget. */
double pc_kl_inverse(double risk, double budget);

/* The largest p, at least errors / m, with P(Binomial(m, p) ≤ errors) ≥ delta. */
double pc_binomial_inverse(double errors, double m, double delta);

/* The largest p at which the mean over k of exp(−m · log_risks[k]) / (1 − stakes[k] · p)^m is ≤ 1 / delta. */
double pc_mixture_inverse(const double *stakes, const double *log_risks, size_t count, double m,
                          double delta);

#endif
