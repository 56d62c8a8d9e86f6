#include "core/calibration.h"

#include <float.h>
#include <math.h>

enum { TERMS = PC_CALIBRATION_TERMS };

/* A regression's estimate can be below zero. Under the margin it is bent to stay above, in the same order. */
static double log_chance(double chance) {
  const double margin = 1e-3;
  return log(chance >= margin ? chance : fmax(margin * margin / (2 * margin - chance), DBL_MIN));
}

static double score_of(const pc_calibration *map, double chance, double *terms) {
  terms[0] = chance;
  terms[1] = log_chance(chance) - (map->exclusive ? 0 : log_chance(1 - chance));
  terms[2] = map->exclusive ? 0 : 1;
  return map->weights[0] * terms[0] + map->weights[1] * terms[1] + map->weights[2] * terms[2];
}

void pc_calibrate(const pc_calibration *map, const double *chances, size_t count, double *out) {
  double terms[TERMS], largest = -HUGE_VAL, total = 0;
  for (size_t k = 0; k < count; k++) {
    out[k] = score_of(map, chances[k], terms);
    largest = fmax(largest, out[k]);
  }
  for (size_t k = 0; k < count; k++) {
    out[k] = map->exclusive ? exp(out[k] - largest) : 1 / (1 + exp(-out[k]));
    total += out[k];
  }
  if (map->exclusive)
    pc_scale(out, 1 / total, count);
}

static void add_outer_product(pc_calibration_fit *fit, const double *terms, double factor) {
  for (int a = 0; a < TERMS; a++)
    for (int b = 0; b < TERMS; b++)
      fit->hessian[a][b] += factor * terms[a] * terms[b];
}

void pc_add_calibration_row(const pc_calibration *map, const double *chances, const double *truth,
                            size_t count, double *work, pc_calibration_fit *fit) {
  double terms[TERMS], mean[TERMS] = {0};
  pc_calibrate(map, chances, count, work);
  for (size_t k = 0; k < count; k++) {
    double p = work[k];
    score_of(map, chances[k], terms);
    if (truth[k] != 0 || !map->exclusive)
      fit->loss -= log(fmax(truth[k] != 0 ? p : 1 - p, DBL_MIN));
    for (int a = 0; a < TERMS; a++) {
      fit->gradient[a] += (p - truth[k]) * terms[a];
      mean[a] += p * terms[a];
    }
    add_outer_product(fit, terms, map->exclusive ? p : p * (1 - p));
  }
  if (map->exclusive)
    add_outer_product(fit, mean, -1);
}
