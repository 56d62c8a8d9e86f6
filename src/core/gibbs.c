#include "core/gibbs.h"

#include <string.h>

#include "core/vector.h"

void pc_label_error_chances(pc_matrix *margins, const double *noise, const pc_matrix *y, pc_matrix *slopes) {
  const double certain = 40; /* standard deviations */
  size_t labels = margins->columns;
  for (size_t i = 0; i < margins->rows; i++) {
    double inverse = 1 / noise[i];
    for (size_t k = i * labels; k < (i + 1) * labels; k++) {
      double margin = margins->values[k];
      double z = inverse * 0 == 0 ? margin * inverse : margin > 0 ? certain : -certain;
      margins->values[k] = y->values[k] != 0 ? -z : z;
    }
  }
  pc_vector()->normal_cdf(margins->values, slopes->values, pc_stored(margins));
  for (size_t i = 0; i < margins->rows; i++) {
    double inverse = (1 / noise[i]) * 0 == 0 ? 1 / noise[i] : 0;
    for (size_t k = i * labels; k < (i + 1) * labels; k++)
      slopes->values[k] *= y->values[k] != 0 ? -inverse : inverse;
  }
}

/* An event this unlikely moves the mean by less than its rounding, and most labels of most rows are such. */
static bool is_possible(double chance) {
  return chance > 1e-24;
}

/* Forward, the distribution of the count among the first events; backward, the expected cost given that
 * count. */
double pc_poisson_binomial_mean(const double *chances, size_t count, const double *cost, double *slopes,
                                double *work) {
  const double vanishing = 1e-200; /* keeps the distribution clear of subnormals */
  double *expected = work, *distribution = work + count + 1;
  size_t size = 1;
  distribution[0] = 1;
  for (size_t j = 0; j < count; j++) {
    if (!is_possible(chances[j]))
      continue;
    double *next = distribution + size, happens = chances[j];
    next[0] = distribution[0] * (1 - happens);
    for (size_t k = 1; k < size; k++) {
      double mass = distribution[k] * (1 - happens) + distribution[k - 1] * happens;
      next[k] = mass > vanishing ? mass : 0;
    }
    next[size] = distribution[size - 1] * happens;
    distribution = next;
    size++;
  }
  memcpy(expected, cost, size * sizeof *cost);
  for (size_t j = count; j-- > 0;) {
    slopes[j] = 0;
    if (!is_possible(chances[j]))
      continue;
    distribution -= --size;
    double slope = 0, happens = chances[j];
    for (size_t k = 0; k < size; k++) {
      double rise = expected[k + 1] - expected[k];
      slope += distribution[k] * rise;
      expected[k] += happens * rise;
    }
    slopes[j] = slope;
  }
  return expected[0];
}

void pc_draw_around(const pc_matrix *mean, double std, pc_rng *rng, pc_matrix *draws) {
  pc_rng_normals(rng, draws->values, pc_stored(draws));
  pc_scale(draws->values, std, pc_stored(draws));
  for (size_t start = 0; start < pc_stored(draws); start += pc_stored(mean))
    pc_vector()->add_scaled(draws->values + start, mean->values, 1, pc_stored(mean));
}

pc_status pc_labels_from_margins(const pc_matrix *margins, size_t labels, double *out) {
  if (!pc_all_finite(margins->values, pc_stored(margins)))
    return PC_NOT_FINITE;
  static const double LABEL[] = {0, 1}; /* a branch here would be mispredicted half of the time */
  size_t rows = margins->columns;
  for (size_t first = 0; first < margins->rows; first += labels)
    for (size_t i = 0; i < rows; i++)
      for (size_t j = first; j < first + labels; j++)
        *out++ = LABEL[margins->values[j * rows + i] > 0];
  return PC_OK;
}
