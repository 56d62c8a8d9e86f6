#include "core/parallel.h"

#include <cblas.h>
#include <stdatomic.h>

#include "core/matrix.h"

/*
 * Calls function(arguments + k · stride) on thread k of the pool, where thread 0 is the caller, and waits.
 * OpenBLAS's pthread builds export it, though cblas.h leaves it out. In any other build it is null.
 */
typedef int pool_runner(int threads, void (*function)(void *), void *arguments, int stride);
#ifdef __ELF__
extern pool_runner gotoblas_pthread __attribute__((weak));
static pool_runner *const run_on_pool = gotoblas_pthread;
#else
static pool_runner *const run_on_pool = NULL;
#endif

/* These jobs are thin, and every part reads all of one side. */
enum { MOST_PARTS = 8 };

size_t pc_most_parts(void) {
  if (!run_on_pool || openblas_get_parallel() != OPENBLAS_THREAD)
    return 1;
  return pc_min_size((size_t)openblas_get_num_threads(), MOST_PARTS);
}

size_t pc_parts_for(double multiplications, size_t pieces) {
  const double least_work = 1 << 19;
  if (multiplications < 2 * least_work || pieces < 2)
    return 1;
  size_t parts = pc_min_size(pc_most_parts(), pieces);
  return multiplications < (double)parts * least_work ? (size_t)(multiplications / least_work) : parts;
}

typedef struct {
  pc_task task;
  const void *job;
  pc_part part;
  atomic_bool pending; /* orders the part's memory with the caller's: the pool's own flags are not atomics */
} handover;

static void run_part(void *argument) {
  handover *given = argument;
  if (atomic_load(&given->pending))
    given->task(given->job, given->part);
  atomic_store(&given->pending, false);
}

void pc_run_parts(pc_task task, const void *job, size_t parts) {
  if (parts == 1) {
    task(job, (pc_part){0, 1});
    return;
  }
  handover handovers[MOST_PARTS];
  for (size_t k = 0; k < parts; k++) {
    handovers[k] = (handover){.task = task, .job = job, .part = {k, parts}};
    atomic_store(&handovers[k].pending, true);
  }
  run_on_pool((int)parts, run_part, handovers, sizeof *handovers);
  /* Takes in each part's writes. None is still pending, unless a pool declined it. */
  for (size_t k = 0; k < parts; k++)
    run_part(&handovers[k]);
}

pc_share pc_share_of(size_t total, pc_part part) {
  size_t each = total / part.count, spare = total % part.count;
  size_t first = part.index * each + pc_min_size(part.index, spare);
  return (pc_share){first, first + each + (part.index < spare)};
}
