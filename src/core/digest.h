/*
 * Digests of rows, the same on every platform and for either storage. A digest is a whole number below 2^53,
 * so that a matrix can hold it. They tell rows apart, but are no defence against forgery.
 */
#ifndef PACILE_CORE_DIGEST_H
#define PACILE_CORE_DIGEST_H

#include <string.h>

#include "core/matrix.h"

/* SplitMix64's step. */
static inline uint64_t pc_mix(uint64_t value) {
  value += 0x9E3779B97F4A7C15U;
  value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9U;
  value = (value ^ value >> 27) * 0x94D049BB133111EBU;
  return value ^ value >> 31;
}

#define PC_DIGEST_LIMIT ((uint64_t)1 << 53)

/* Any double serves: one out of range counts as 0. */
static inline uint64_t pc_digest_of(double cell) {
  double whole = cell >= 0 ? cell : 0;
  return (uint64_t)(int64_t)(whole < (double)PC_DIGEST_LIMIT ? whole : 0);
}

static inline double pc_fold(double digest, uint64_t content) {
  return (double)(int64_t)(pc_mix(pc_mix(pc_digest_of(digest)) + content) % PC_DIGEST_LIMIT);
}

static inline uint64_t pc_column_key(size_t column) {
  return pc_mix(column) | 1;
}

/* Zero of either sign adds nothing, so a sparse row may skip it. */
static inline uint64_t pc_cell_term(double value, uint64_t key) {
  uint64_t bits = 0;
  value += 0.0;
  memcpy(&bits, &value, sizeof bits);
  bits = (bits ^ bits >> 32) * key;
  return bits ^ bits >> 29;
}

/* Folds each row into its earlier digest, or into 0 if that is NULL. A dense x needs room in `keys` for one
 * number a column. */
void pc_digest_rows(const pc_matrix *x, const double *earlier, double *digests, uint64_t *keys);
double pc_digest_text(double digest, const unsigned char *bytes, size_t count);

/* Folds the salt into each key, and scales the result to [0, 1). */
void pc_digest_draws(const double *keys, size_t count, double salt, double *draws);

/* A digest of the rows in any order. Those of two sets of rows add up, modulo 2^53, to that of both. */
uint64_t pc_digest_total(const double *digests, size_t count);

/* Writes each row's number from 1, or that of the first row with the same digest, and returns how many
 * differ. `slots` holds 2 · count items. */
size_t pc_first_copies(const double *digests, size_t count, double *first, uint32_t *slots);

/* A Bloom filter. It takes only one row in 2^thinning, chosen by its digest, and sets a bit for each hash. */
typedef struct {
  size_t bits;
  unsigned thinning, hashes;
} pc_filter;

static inline bool pc_filter_takes(pc_filter filter, double digest) {
  return pc_mix(pc_digest_of(digest)) % ((uint64_t)1 << filter.thinning) == 0;
}

static inline size_t pc_filter_bit(pc_filter filter, double digest, unsigned hash) {
  return (uint32_t)(pc_mix(pc_digest_of(digest) + hash * PC_DIGEST_LIMIT) >> 32) % (uint32_t)filter.bits;
}

#endif
