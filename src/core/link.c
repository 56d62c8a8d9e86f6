#include "core/link.h"

#include <math.h>
#include <string.h>

#include "core/trees/work.h"
#include "core/vector.h"

/* Keeps exp finite. */
static const double MOST_EXPONENT = 700;

static inline void to_exponents(pc_link link, const double *scores, double *out, size_t rows,
                                size_t columns) {
  for (size_t k = 0; link == PC_LOGISTIC && k < rows * columns; k++)
    out[k] = -scores[k] < MOST_EXPONENT ? -scores[k] : MOST_EXPONENT;
  for (size_t k = 0; link == PC_EXPONENTIAL && k < rows * columns; k++)
    out[k] = scores[k] < MOST_EXPONENT ? scores[k] : MOST_EXPONENT;
  for (size_t i = 0; link == PC_SOFTMAX && i < rows; i++, scores += columns, out += columns) {
    double top = -INFINITY;
    for (size_t j = 0; j < columns; j++)
      top = scores[j] > top ? scores[j] : top;
    for (size_t j = 0; j < columns; j++)
      out[j] = scores[j] - top;
  }
}

static inline void to_means(pc_link link, double *powers, size_t rows, size_t columns) {
  for (size_t k = 0; link == PC_LOGISTIC && k < rows * columns; k++)
    powers[k] = 1 / (1 + powers[k]);
  for (size_t i = 0; link == PC_SOFTMAX && i < rows; i++, powers += columns) {
    double sum = 0;
    for (size_t j = 0; j < columns; j++)
      sum += powers[j];
    double share = 1 / sum;
    for (size_t j = 0; j < columns; j++)
      powers[j] *= share;
  }
}

void pc_link_row(pc_link link, double *scores, size_t count) {
  to_exponents(link, scores, scores, 1, count);
  for (size_t j = 0; link != PC_IDENTITY && j < count; j++)
    scores[j] = exp(scores[j]);
  to_means(link, scores, 1, count);
}

void pc_link_block(pc_link link, const double *scores, double *means, size_t rows, size_t columns) {
  if (link == PC_IDENTITY) {
    memmove(means, scores, rows * columns * sizeof *means);
    return;
  }
  to_exponents(link, scores, means, rows, columns);
  pc_vector()->exp(means, rows * columns);
  to_means(link, means, rows, columns);
}

typedef struct {
  pc_link link;
  const pc_matrix *scores;
  double *means;
} linking;

static void link_part(const void *job, pc_part part) {
  enum { CELLS_IN_CACHE = 1024 };
  const linking *given = job;
  size_t columns = given->scores->columns, stride = CELLS_IN_CACHE / (columns + 1) + 1;
  pc_share share = pc_share_of(given->scores->rows, part);
  for (size_t i = share.first; i < share.end; i += stride)
    pc_link_block(given->link, given->scores->values + i * columns, given->means + i * columns,
                  pc_min_size(stride, share.end - i), columns);
}

void pc_link_rows(pc_link link, const pc_matrix *scores, double *means) {
  const double visits_per_cell = link == PC_IDENTITY ? 0 : 4;
  pc_share_visits(link_part, &(linking){link, scores, means}, visits_per_cell * (double)pc_stored(scores),
                  scores->rows);
}
