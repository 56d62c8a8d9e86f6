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

/* The log loss, summed over rows, and its first and second derivatives in the weights. */
typedef struct {
  double loss, gradient[PC_CALIBRATION_TERMS], hessian[PC_CALIBRATION_TERMS][PC_CALIBRATION_TERMS];
} pc_calibration_fit;

void pc_calibrate(const pc_calibration *map, const double *chances, size_t count, double *out);
/* Adds one row, whose `truth` is zeros and ones. `work` is room for `count` numbers. */
void pc_add_calibration_row(const pc_calibration *map, const double *chances, const double *truth,
                            size_t count, double *work, pc_calibration_fit *fit);

#endif
