#include "core/digest.h"

#include <string.h>

#include "core/codec.h"
#include "core/parallel.h"
#include "core/vector.h"

/* Rows are folded in runs of this many. */
enum { RUN = 256 };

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
  const double *earlier;
  double *digests;
  const uint64_t *keys;
} digest_job;

static inline uint64_t content_of(const pc_matrix *x, size_t i, const uint64_t *keys) {
  pc_row row = pc_row_at(x, i);
  uint64_t sum = 0;
  for (size_t k = 0; k < row.count; k++)
    sum += cell_term(row.values[k], row.column ? column_key(row.column[k]) : keys[k]);
  return sum;
}

static void digest_part(const void *given, pc_part part) {
  static const double zeros[RUN];
  const digest_job *job = given;
  pc_share share = pc_share_of(job->x->rows, part);
  const pc_matrix x = *job->x;
  uint64_t contents[RUN];
  for (size_t first = share.first; first < share.end; first += RUN) {
    size_t count = pc_min_size(RUN, share.end - first);
    for (size_t i = 0; i < count; i++)
      contents[i] = content_of(&x, first + i, job->keys);
    pc_vector()->fold(job->earlier ? job->earlier + first : zeros, contents, 1, job->digests + first, count);
  }
}

void pc_digest_rows(const pc_matrix *x, const double *earlier, double *digests, uint64_t *keys) {
  const double multiplications_per_cell = 16; /* in time, beside a vector kernel's */
  for (size_t j = 0; !pc_is_sparse(x) && j < x->columns; j++)
    keys[j] = column_key(j);
  pc_workload workload = {.multiplications = multiplications_per_cell * (double)pc_stored(x),
                          .pieces = x->rows};
  pc_run_parts(digest_part, &(digest_job){x, earlier, digests, keys}, workload);
}

double pc_digest_text(double digest, const unsigned char *bytes, size_t count) {
  return pc_fold(digest, pc_checksum(bytes, count));
}

void pc_digest_draws(const double *keys, size_t count, double salt, double *draws) {
  uint64_t contents[RUN];
  for (size_t i = 0; i < RUN; i++)
    contents[i] = cell_term(salt, column_key(0));
  for (size_t first = 0; first < count; first += RUN)
    pc_vector()->fold(keys + first, contents, 1 / (double)PC_DIGEST_LIMIT, draws + first,
                      pc_min_size(RUN, count - first));
}

uint64_t pc_digest_total(const double *digests, size_t count) {
  return pc_vector()->sum_digests(digests, count) % PC_DIGEST_LIMIT;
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
  return (size_t)((pc_mix(pc_digest_of(digest) + hash * PC_DIGEST_LIMIT) >> 32) % filter.bits);
}
