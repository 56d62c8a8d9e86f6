#include "core/digest.h"

#include <string.h>

#include "core/codec.h"
#include "core/parallel.h"

static const uint64_t DIGEST_LIMIT = (uint64_t)1 << 53;

uint64_t pc_digest_of(double cell) {
  return cell >= 0 && cell < (double)DIGEST_LIMIT ? (uint64_t)(int64_t)cell : 0;
}

static inline double fold(double digest, uint64_t content) {
  return (double)(int64_t)(pc_mix(pc_mix(pc_digest_of(digest)) + content) % DIGEST_LIMIT);
}

static uint64_t column_key(size_t column) {
  return pc_mix(column) | 1;
}

/* Zero of either sign adds nothing, so a sparse row may skip it. */
static uint64_t cell_term(double value, uint64_t key) {
  uint64_t bits = 0;
  value += 0.0;
  memcpy(&bits, &value, sizeof bits);
  bits = (bits ^ bits >> 32) * key;
  return bits ^ bits >> 29;
}

typedef struct {
  const pc_matrix *x;
  double *digests;
  const uint64_t *keys;
} digest_job;

static void digest_part(const void *given, pc_part part) {
  const digest_job *job = given;
  pc_share share = pc_share_of(job->x->rows, part);
  const pc_matrix x = *job->x;
  for (size_t i = share.first; i < share.end && pc_is_sparse(&x); i++) {
    pc_row row = pc_row_at(&x, i);
    uint64_t sum = 0;
    for (size_t k = 0; k < row.count; k++)
      sum += cell_term(row.values[k], column_key(row.column[k]));
    job->digests[i] = fold(job->digests[i], sum);
  }
  for (size_t i = share.first; i < share.end && !pc_is_sparse(&x); i++) {
    uint64_t sum = 0;
    for (size_t k = 0; k < x.columns; k++)
      sum += cell_term(x.values[i * x.columns + k], job->keys[k]);
    job->digests[i] = fold(job->digests[i], sum);
  }
}

void pc_digest_rows(const pc_matrix *x, double *digests, uint64_t *keys) {
  const double multiplications_per_cell = 16; /* in time, beside a vector kernel's */
  for (size_t j = 0; !pc_is_sparse(x) && j < x->columns; j++)
    keys[j] = column_key(j);
  pc_workload workload = {.multiplications = multiplications_per_cell * (double)pc_stored(x),
                          .pieces = x->rows};
  pc_run_parts(digest_part, &(digest_job){x, digests, keys}, workload);
}

double pc_digest_text(double digest, const unsigned char *bytes, size_t count) {
  return fold(digest, pc_checksum(bytes, count));
}

void pc_digest_draws(const double *keys, size_t count, double salt, double *draws) {
  uint64_t content = cell_term(salt, column_key(0));
  for (size_t i = 0; i < count; i++)
    draws[i] = fold(keys[i], content) / (double)DIGEST_LIMIT;
}

uint64_t pc_digest_total(const double *digests, size_t count) {
  uint64_t total = 0;
  for (size_t i = 0; i < count; i++)
    total += pc_mix(~pc_digest_of(digests[i]));
  return total % DIGEST_LIMIT;
}

size_t pc_first_copies(const double *digests, size_t count, double *first, uint32_t *slots) {
  size_t size = 2 * count, distinct = 0;
  if (size == 0)
    return 0;
  memset(slots, 0, size * sizeof *slots);
  for (size_t i = 0; i < count; i++) {
    uint64_t digest = pc_digest_of(digests[i]);
    size_t slot = (size_t)(pc_mix(digest) % size);
    while (slots[slot] && pc_digest_of(digests[slots[slot] - 1]) != digest)
      slot = slot + 1 < size ? slot + 1 : 0;
    distinct += !slots[slot];
    if (!slots[slot])
      slots[slot] = (uint32_t)(i + 1);
    first[i] = slots[slot];
  }
  return distinct;
}

bool pc_filter_takes(pc_filter filter, double digest) {
  return pc_mix(pc_digest_of(digest)) % ((uint64_t)1 << filter.thinning) == 0;
}

size_t pc_filter_bit(pc_filter filter, double digest, unsigned hash) {
  return (size_t)((pc_mix(pc_digest_of(digest) + hash * DIGEST_LIMIT) >> 32) % filter.bits);
}
