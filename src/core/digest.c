#include "core/digest.h"

#include <string.h>

#include "core/codec.h"
#include "core/parallel.h"
#include "core/vector.h"

/* Rows are folded in runs of this many. */
enum { RUN = 256 };

typedef struct {
  const pc_matrix *x;
  const double *earlier;
  double *digests;
  const uint64_t *keys;
} digest_job;

static void digest_part(const void *given, pc_part part) {
  static const double zeros[RUN];
  const digest_job *job = given;
  pc_share share = pc_share_of(job->x->rows, part);
  uint64_t contents[RUN];
  for (size_t first = share.first; first < share.end; first += RUN) {
    pc_matrix run = pc_row_range(job->x, first, pc_min_size(RUN, share.end - first));
    pc_vector()->sum_terms(&run, job->keys, contents);
    pc_vector()->fold(job->earlier ? job->earlier + first : zeros, contents, 1, job->digests + first,
                      run.rows);
  }
}

void pc_digest_rows(const pc_matrix *x, const double *earlier, double *digests, uint64_t *keys) {
  const double multiplications_per_cell = 16; /* in time, beside a vector kernel's */
  for (size_t j = 0; !pc_is_sparse(x) && j < x->columns; j++)
    keys[j] = pc_column_key(j);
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
    contents[i] = pc_cell_term(salt, pc_column_key(0));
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
