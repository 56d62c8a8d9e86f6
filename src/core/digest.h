/*
 * Digests of rows, the same on every platform and for either storage. A digest is a whole number below 2^53,
 * so that a matrix can hold it. They tell rows apart, but are no defence against forgery.
 */
#ifndef PACILE_CORE_DIGEST_H
#define PACILE_CORE_DIGEST_H

#include "core/matrix.h"

/* Any double serves: one out of range counts as 0. */
uint64_t pc_digest_of(double cell);

/* Folds each row into its digest. A dense x needs room in `keys` for one number a column. */
void pc_digest_rows(const pc_matrix *x, double *digests, uint64_t *keys);
double pc_digest_text(double digest, const unsigned char *bytes, size_t count);

/* A digest of the rows in any order. Those of two sets of rows add up, modulo 2^53, to that of both. */
uint64_t pc_digest_total(const double *digests, size_t count);

/* Each row's number from 1, or that of the first row with the same digest. `slots` has room for 2 · count. */
void pc_first_copies(const double *digests, size_t count, double *first, uint32_t *slots);

/* A Bloom filter with one bit for a row. It takes only one row in 2^thinning, chosen by its digest. */
typedef struct {
  size_t bits;
  unsigned thinning;
} pc_filter;

/* Whether the filter takes this row, and its bit if so. */
bool pc_filter_bit(pc_filter filter, double digest, size_t *bit);

#endif
