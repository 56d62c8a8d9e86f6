#include "core/parallel.h"

#include <cblas.h>
#include <math.h>
#include <stdatomic.h>

#include "core/clock.h"
#include "core/matrix.h"

/* Sizes go to BLAS as int, and LAPACK's are declared so. */
_Static_assert(sizeof(blasint) == sizeof(int),
               "this OpenBLAS has 64-bit integers (ILP64); pacile needs the usual build, with 32-bit ones");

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

static size_t parts_for(pc_workload workload) {
  double affordable = workload.multiplications / (workload.backoff ? 1 << 19 : 1 << 25);
  if (affordable < 2 || workload.pieces < 2 ||
      (workload.backoff && pc_seconds() < workload.backoff->alone_until))
    return 1;
  return pc_min_size(pc_min_size(pc_most_parts(), workload.pieces), (size_t)fmin(affordable, MOST_PARTS));
}

/* Recent gains excuse a stall. Past them, the rest is long enough to keep the loss to a tenth of the time. */
static void update_backoff(pc_backoff *backoff, double saved, double now) {
  const double most_saved = 0.005, rest_per_loss = 10;
  double balance = backoff->saved + saved;
  *backoff = (pc_backoff){fmin(fmax(balance, 0), most_saved), now - rest_per_loss * fmin(balance, 0)};
}

typedef struct {
  pc_task task;
  const void *job;
  pc_part part;
  double seconds;
  atomic_bool pending; /* orders the part's memory with the caller's: the pool's own flags are not atomics */
} handover;

static void run_part(void *argument) {
  handover *given = argument;
  if (!atomic_load(&given->pending))
    return;
  double start = pc_seconds();
  given->task(given->job, given->part);
  given->seconds = pc_seconds() - start;
  atomic_store(&given->pending, false);
}

void pc_run_parts(pc_task task, const void *job, pc_workload workload) {
  size_t parts = parts_for(workload);
  if (parts == 1) {
    task(job, (pc_part){0, 1});
    return;
  }
  handover handovers[MOST_PARTS];
  for (size_t k = 0; k < parts; k++) {
    handovers[k] = (handover){.task = task, .job = job, .part = {k, parts}};
    atomic_store(&handovers[k].pending, true);
  }
  double start = pc_seconds(), quickest = INFINITY;
  run_on_pool((int)parts, run_part, handovers, sizeof *handovers);
  for (size_t k = 0; k < parts; k++) {
    run_part(&handovers[k]); /* takes in its writes, or runs it if the pool declined */
    quickest = fmin(quickest, handovers[k].seconds);
  }
  double end = pc_seconds();
  if (workload.backoff)
    update_backoff(workload.backoff, (double)parts * quickest - (end - start), end);
}

pc_share pc_share_of(size_t total, pc_part part) {
  size_t each = total / part.count, spare = total % part.count;
  size_t first = part.index * each + pc_min_size(part.index, spare);
  return (pc_share){first, first + each + (part.index < spare)};
}
