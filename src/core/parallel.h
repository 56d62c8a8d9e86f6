/*
 * Shares a job among OpenBLAS's threads, so that a host gets no others and one setting governs them all.
 * Parts write separate cells, each as a whole job would, so the bits never depend on the number of parts.
 */
#ifndef PACILE_CORE_PARALLEL_H
#define PACILE_CORE_PARALLEL_H

#include <stddef.h>

typedef struct {
  size_t index, count;
} pc_part;

/* It may run on any thread, so it calls neither Lua nor BLAS. */
typedef void (*pc_task)(const void *job, pc_part part);

/*
 * On a busy machine a thread can take milliseconds to answer. A run of short jobs keeps one of these, zero at
 * first, and works alone for a while whenever sharing has lost time.
 */
typedef struct {
  double saved, alone_until; /* seconds */
} pc_backoff;

typedef struct {
  double multiplications;
  size_t pieces;       /* the most parts that the job can have */
  pc_backoff *backoff; /* without one, only a long job is shared */
} pc_workload;

/* The most parts that run at once: 1 if this build of OpenBLAS does not lend its threads. */
size_t pc_most_parts(void);

/* Runs the job in as many parts as repay handing them over, and returns when all are done. */
void pc_run_parts(pc_task task, const void *job, pc_workload workload);

/* A part's even share of `total` pieces: from first up to, but not including, end. */
typedef struct {
  size_t first, end;
} pc_share;

pc_share pc_share_of(size_t total, pc_part part);

#endif
