/*
 * Turns estimated chances s into probabilities, by a map with three parameters. Classes exclude each other,
 * and get the softmax of a·s + b·ln s. Labels don't, and each gets the sigmoid of a·s + b·logit s + c.
 */
#ifndef PACILE_CORE_CALIBRATION_H
#define PACILE_CORE_CALIBRATION_H

#include "core/matrix.h"

enum { PC_CALIBRATION_TERMS = 3 };

typedef struct {
  double weights[PC_CALIBRATION_TERMS];
  bool exclusive;
} pc_calibration;

/* ln s for a class, and logit s for a label. It is finite, and rises with s, even outside (0, 1). */
double pc_log_odds(double chance, bool exclusive);
void pc_calibrate(const pc_calibration *map, const double *chances, size_t count, double *out);

#endif
