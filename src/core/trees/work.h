/* Shares the trees' work among threads. */
#ifndef PACILE_CORE_TREES_WORK_H
#define PACILE_CORE_TREES_WORK_H

#include "core/parallel.h"

/* A visit reads or adds one cell at a place that the data chooses, in about half a nanosecond. */
static inline void pc_share_visits(pc_task task, const void *job, double visits, size_t pieces) {
  const double multiplications_per_visit = 256;
  pc_run_parts(task, job,
               (pc_workload){.multiplications = visits * multiplications_per_visit, .pieces = pieces});
}

/* The same for one of a run of short jobs, which are shared while that saves time. */
static inline void pc_share_with_backoff(pc_task task, const void *job, double visits, size_t pieces,
                                         pc_backoff *backoff) {
  const double multiplications_per_visit = 32;
  pc_run_parts(task, job, (pc_workload){visits * multiplications_per_visit, pieces, backoff});
}

#endif
