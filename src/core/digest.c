#include "core/digest.h"

#include <string.h>

#include "core/codec.h"
#include "core/parallel.h"

static const uint64_t DIGEST_LIMIT = (uint64_t)1 << 53;

/* SplitMix64's step. */
static uint64_t mix(uint64_t value) {
  value += 0x9E3779B97F4A7C15U;
  value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9U;
  value = (value ^ value >> 27) * 0x94D049BB133111EBU;
  return value ^ value >> 31;
}

uint64_t pc_digest_of(double cell) {
  return cell >= 0 && cell < (double)DIGEST_LIMIT ? (uint64_t)cell : 0;
}

static double fold(double digest, uint64_t content) {
  return (double)(mix(mix(pc_digest_of(digest)) + content) % DIGEST_LIMIT);
}

static uint64_t column_key(size_t column) {
  return mix(column) | 1;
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
  for (size_t i = share.first; i < share.end; i++) {
    pc_row row = pc_row_at(job->x, i);
    uint64_t sum = 0;
    for (size_t k = 0; row.column && k < row.count; k++)
      sum += cell_term(row.values[k], column_key(row.column[k]));
    for (size_t k = 0; !row.column && k < row.count; k++)
      sum += cell_term(row.values[k], job->keys[k]);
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

uint64_t pc_digest_total(const double *digests, size_t count) {
  uint64_t total = 0;
  for (size_t i = 0; i < count; i++)
    total += mix(~pc_digest_of(digests[i]));
  return total % DIGEST_LIMIT;
}

void pc_first_copies(const double *digests, size_t count, double *first, uint32_t *slots) {
  size_t size = 2 * count;
  if (size == 0)
    return;
  memset(slots, 0, size * sizeof *slots);
  for (size_t i = 0; i < count; i++) {
    uint64_t digest = pc_digest_of(digests[i]);
    size_t slot = (size_t)(mix(digest) % size);
    while (slots[slot] && pc_digest_of(digests[slots[slot] - 1]) != digest)
      slot = slot + 1 < size ? slot + 1 : 0;
    if (!slots[slot])
      slots[slot] = (uint32_t)(i + 1);
    first[i] = slots[slot];
  }
}

bool pc_filter_bit(pc_filter filter, double digest, size_t *bit) {
  uint64_t mixed = mix(pc_digest_of(digest));
  *bit = (size_t)((mixed >> 32) % filter.bits);
  return mixed % ((uint64_t)1 << filter.thinning) == 0;
}
