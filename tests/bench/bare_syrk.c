/* The median time of one dsyrk on 200,000 × 200: the floor under the large dense ridge fit. */
#include <cblas.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum { ROWS = 200000, COLUMNS = 200, RUNS = 9, HUGE_PAGE = 2 << 20 };

static double seconds(void) {
  struct timespec now;
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void) {
  static double gram[COLUMNS * COLUMNS];
  size_t cells = (size_t)ROWS * COLUMNS, bytes = (cells * sizeof(double) / HUGE_PAGE + 1) * HUGE_PAGE;
  double *x = aligned_alloc(HUGE_PAGE, bytes), times[RUNS];
  if (!x)
    return EXIT_FAILURE;
  /* pacile's matrices ask for huge pages too. */
  (void)madvise(x, bytes, MADV_HUGEPAGE);
  for (size_t k = 0; k < cells; k++)
    x[k] = drand48() - 0.5;
  for (int run = 0; run < RUNS; run++) {
    double start = seconds();
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, COLUMNS, ROWS, 1, x, COLUMNS, 0, gram, COLUMNS);
    times[run] = seconds() - start;
  }
  qsort(times, RUNS, sizeof *times, compare);
  printf("{\"seconds\": %g}\n", times[RUNS / 2]);
  free(x);
  return EXIT_SUCCESS;
}
