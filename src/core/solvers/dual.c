#include "core/solvers/dual.h"

#include <math.h>
#include <string.h>

#include "core/solvers/weights.h"
#include "core/vector.h"

static void visit_row(const pc_dual *problem, size_t i, pc_dual_movement *movement) {
  size_t outputs = problem->weights->columns;
  double *scores = problem->work, *targets = scores + outputs, *changes = targets + outputs;
  double *coefficients = pc_row_at(problem->coefficients, i).values;
  pc_row row = pc_row_at(problem->x, i);
  double length = pc_vector()->dot(row.values, row.values, row.count) + problem->bias_scale;

  pc_score_row(row, problem->weights, scores);
  for (size_t k = 0; k < outputs; k++) {
    changes[k] = scores[k] - length * coefficients[k];
    targets[k] = 0;
  }
  pc_add_row(pc_row_at(problem->targets, i), 1, targets);
  problem->surrogate->dual_step((pc_outputs){outputs, changes, targets, changes + outputs},
                                problem->cost * length, scores);

  double least = problem->negligible * problem->cost, *intercept = pc_intercept_of(problem->weights);
  for (size_t k = 0; k < outputs; k++) {
    double change = problem->cost * changes[k] - coefficients[k];
    changes[k] = fabs(change) <= least ? 0 : change;
    coefficients[k] += changes[k];
    intercept[k] += problem->bias_scale * changes[k];
  }
  movement->change += length * pc_vector()->dot(changes, changes, outputs);
  movement->size += length * pc_vector()->dot(coefficients, coefficients, outputs);
  pc_spread_row(row, changes, problem->weights, problem->places);
}

pc_dual_movement pc_dual_visit(const pc_dual *problem, const size_t *rows, size_t count) {
  pc_dual_movement movement = {0, 0};
  for (size_t k = 0; k < count; k++)
    visit_row(problem, rows[k], &movement);
  return movement;
}
