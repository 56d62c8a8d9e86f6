/* A Gaussian posterior whose labels are decided one by one: its exact risk, and draws from it. */
#ifndef PACILE_CORE_GIBBS_H
#define PACILE_CORE_GIBBS_H

#include "core/matrix.h"
#include "core/rng.h"
#include "core/status.h"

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

/* Fills `draws`, a stack of matrices of the mean's shape, with the mean plus normal noise. */
void pc_draw_around(const pc_matrix *mean, double std, pc_rng *rng, pc_matrix *draws);

/* `margins` is a stack of labels × rows blocks. Writes each as a rows × labels block of 0 and 1. */
pc_status pc_labels_from_margins(const pc_matrix *margins, size_t labels, double *out);

#endif
