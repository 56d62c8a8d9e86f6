/*
 * Dual coordinate ascent, a row at a time and all its outputs at once, on
 *
 *   minimise  cost · Σᵢ surrogate(Wᵀxᵢ + b, tᵢ) + ½‖W‖² + ½‖b − b₀‖² / bias_scale
 *
 * It keeps W = Σᵢ xᵢ cᵢᵀ and b = b₀ + bias_scale · Σᵢ cᵢ. Visiting a row gives it the best coefficients cᵢ,
 * with the others held still. Any coefficients are a valid start, so the cost and the rows may change between
 * visits.
 */
#ifndef PACILE_CORE_SOLVERS_DUAL_H
#define PACILE_CORE_SOLVERS_DUAL_H

#include "core/matrix.h"
#include "core/solvers/surrogate.h"

typedef struct {
  const pc_surrogate *surrogate;
  const pc_matrix *x, *targets;
  pc_matrix *weights, *coefficients;
  double cost, bias_scale;
  double negligible; /* a change of a slope that is not worth making */
  double *work;      /* PC_DUAL_WORK cells for each output */
  uint32_t *places;  /* one for each output */
} pc_dual;

enum { PC_DUAL_WORK = 3 + PC_SURROGATE_SPARE };

/* Sums of squares over the visits. At the optimum the first is zero. */
typedef struct {
  double change, size; /* of the coefficients over the cost, weighted by how far a row's score follows them */
} pc_dual_movement;

pc_dual_movement pc_dual_visit(const pc_dual *problem, const size_t *rows, size_t count);

#endif
