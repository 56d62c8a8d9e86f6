#ifndef PACILE_CORE_CLOCK_H
#define PACILE_CORE_CLOCK_H

#include <time.h>

/* Wall time from an arbitrary start. */
static inline double pc_seconds(void) {
  struct timespec now = {0};
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
