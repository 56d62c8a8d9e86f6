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

/* The most parts that run at once: 1 if this build of OpenBLAS does not lend its threads. */
size_t pc_most_parts(void);

/* How many parts repay handing them over, for a job of this many multiplications that has `pieces` to share.
 */
size_t pc_parts_for(double multiplications, size_t pieces);

/* Runs each part once, and returns when all are done. `parts` comes from pc_parts_for. */
void pc_run_parts(pc_task task, const void *job, size_t parts);

/* A part's even share of `total` pieces: from first up to, but not including, end. */
typedef struct {
  size_t first, end;
} pc_share;

pc_share pc_share_of(size_t total, pc_part part);

#endif
