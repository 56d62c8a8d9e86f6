#include "core/kernel.h"

#include <math.h>

#include "core/vector.h"

void pc_rbf_kernel(pc_matrix *dots, const double *row_squares, const double *column_squares, double gamma,
                   bool lower) {
  for (size_t i = 0; i < dots->rows; i++) {
    double *row = dots->values + i * dots->columns;
    size_t count = lower ? pc_min_size(i + 1, dots->columns) : dots->columns;
    pc_vector()->rbf(row, column_squares, row_squares[i], gamma, count);
    if (lower && i < count)
      row[i] = 1;
  }
}

static double whole_power(double base, size_t degree) {
  double power = 1;
  for (; degree > 0; degree /= 2, base *= base)
    if (degree % 2 == 1)
      power *= base;
  return power;
}

void pc_polynomial_kernel(pc_matrix *dots, double gamma, double offset, size_t degree, bool lower) {
  for (size_t i = 0; i < dots->rows; i++) {
    double *row = dots->values + i * dots->columns;
    for (size_t j = 0; j < (lower ? pc_min_size(i + 1, dots->columns) : dots->columns); j++)
      row[j] = whole_power(gamma * row[j] + offset, degree);
  }
}
