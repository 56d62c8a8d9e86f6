/* The exact risk of a Gaussian posterior whose labels are decided one by one. */
#ifndef PACILE_CORE_GIBBS_H
#define PACILE_CORE_GIBBS_H

#include "core/matrix.h"

/*
 * A label is predicted when its margin, plus normal noise with the row's standard deviation, is above zero.
 * Replaces each margin by the chance that its label is wrong, and writes that chance's slope in the margin.
 */
void pc_label_error_chances(pc_matrix *margins, const double *noise, const pc_matrix *y, pc_matrix *slopes);

/*
 * E cost[K] for K the number of independent events that happen, and its slope in each chance.
 * cost has count + 1 entries; work holds (count + 1)(count + 4)/2 doubles.
 */
double pc_poisson_binomial_mean(const double *chances, size_t count, const double *cost, double *slopes,
                                double *work);

#endif
