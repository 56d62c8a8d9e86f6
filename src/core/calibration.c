#include "core/calibration.h"

#include <float.h>
#include <math.h>

#include "core/link.h"

/* A regression's estimate can be below zero. Under the margin it is squeezed to stay above, in the same
 * order. */
static double log_chance(double chance) {
  const double margin = 1e-3;
  return log(chance >= margin ? chance : fmax(margin * margin / (2 * margin - chance), DBL_MIN));
}

double pc_log_odds(double chance, bool exclusive) {
  return log_chance(chance) - (exclusive ? 0 : log_chance(1 - chance));
}

void pc_calibrate(const pc_calibration *map, const double *chances, size_t count, double *out) {
  const double *weights = map->weights, shift = map->exclusive ? 0 : weights[2];
  for (size_t k = 0; k < count; k++)
    out[k] = weights[0] * chances[k] + weights[1] * pc_log_odds(chances[k], map->exclusive) + shift;
  pc_link_row(map->exclusive ? PC_SOFTMAX : PC_LOGISTIC, out, count);
}
