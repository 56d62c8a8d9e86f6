/* Kernels compiled once for each instruction set, and chosen at run time. */
#ifndef PACILE_CORE_VECTOR_H
#define PACILE_CORE_VECTOR_H

#include "core/matrix.h"

enum { PC_INNER_BLOCK = 128, PC_SET_RUN = 32, PC_SHORT_CELLS = 64 };

/* Cell (i, j) is values[i * row_step + j * column_step]. */
typedef struct {
  const double *values;
  size_t row_step, column_step;
} pc_strided;

/* For each cell of a text, the eight bytes after its sign as a little-endian word, how many of those are its
 * own, and 1 if it is negative. A length is 1 to 8. Further cells pad them to a multiple of eight. */
typedef struct {
  uint64_t words[PC_SHORT_CELLS], lengths[PC_SHORT_CELLS], signs[PC_SHORT_CELLS];
} pc_short_cells;

typedef struct {
  const char *name;
  size_t lanes; /* doubles in a vector */
  /* out = a b, or out += a b, for an a with `inner` columns: at least one, unless adding. Fastest when the
   * rows of b are long and contiguous. Unless it adds, a cell has the bits that `combine_rows` and
   * `add_scaled` give it from zero. */
  void (*multiply)(pc_strided a, pc_strided b, size_t inner, bool adding, pc_matrix *out);
  /* The lower triangle of out += xᵀ x for a dense x, from `first_row` on. out may lack its last rows. It also
   * adds to some cells just above the diagonal. */
  void (*add_gram)(const pc_matrix *x, size_t first_row, pc_matrix *out);
  /* out += Σ_k row.values[k] · (row k's column, as a row of b), for a sparse or dense row. */
  void (*combine_rows)(pc_row row, const pc_matrix *b, double *out);
  double (*dot)(const double *a, const double *b, size_t count);
  void (*add_scaled)(double *target, const double *source, double factor, size_t count);
  /* target += factor · levels, rounded twice on every processor. */
  void (*add_levels)(double *restrict target, const int8_t *restrict levels, double factor, size_t count);
  /* state = decay · state + input, then sums += weight · state². */
  void (*recur_and_square)(double *state, double decay, const double *input, double *sums, double weight,
                           size_t count);
  /* The sum of the distances between each column of a and the same column of b, then that of their squares.
   * b has a's shape. */
  void (*sum_distances)(const pc_matrix *a, const double *b, double sums[2]);
  /* These work in place. exp takes arguments up to 709, and flushes results below 1e-307 to zero. */
  void (*exp)(double *values, size_t count);
  void (*sqrt)(double *values, size_t count);
  /* Each dot product becomes exp(−gamma · (square + squares[k] − 2 · dots[k])). */
  void (*rbf)(double *dots, const double *squares, double square, double gamma, size_t count);
  /* Replaces each value z by Φ(z), and writes the normal density at z unless density is NULL. */
  void (*normal_cdf)(double *values, double *density, size_t count);
  /* The bits that all the sets have in their PC_SET_RUN words from `first` on. */
  void (*intersect)(const uint32_t *const *sets, size_t count, size_t first, uint32_t *out);
  /* Reads the first cells, as far as they are plain decimals, and counts them. */
  size_t (*read_decimals)(const pc_short_cells *cells, size_t count, char mark, double *values);
  /* By a divisor for each value, or one for all. */
  void (*divide)(double *values, const double *divisors, bool is_one, size_t count);
  /* Each row's sum of pc_cell_term. A dense x needs its columns' keys. */
  void (*sum_terms)(const pc_matrix *x, const uint64_t *keys, uint64_t *restrict sums);
  /* out = scale · pc_fold(digest, content), for each. */
  void (*fold)(const double *digests, const uint64_t *contents, double scale, double *restrict out,
               size_t count);
  /* Each is mixed first, and the sum wraps round. */
  uint64_t (*sum_digests)(const double *digests, size_t count);
} pc_vector_kernels;

extern const pc_vector_kernels pc_vector_avx512, pc_vector_avx2, pc_vector_portable;

/* The fastest kernels that this processor runs. */
const pc_vector_kernels *pc_vector(void);

/* The kernels that this processor runs, from the fastest at 0 to the portable ones. NULL past the end. */
const pc_vector_kernels *pc_vector_path(size_t index);

#endif
