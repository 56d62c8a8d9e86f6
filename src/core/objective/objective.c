/* What the four methods share, and the two that need no sampling. */
#include "core/objective/objective.h"

#include <math.h>
#include <string.h>

#include "core/objective/columns.h"
#include "core/objective/expected_norm.h"
#include "core/vector.h"

void pc_objective_lay_out(pc_objective *objective, const pc_matrix *x, size_t dimension, pc_arena *arena) {
  size_t draws = objective->samples + objective->baseline_samples;
  double map_rows = (double)(draws + 1) * (double)dimension, features = (double)x->columns;
  double parameters = (double)dimension * features;
  objective->design = pc_design_lay_out(x, dimension, map_rows, arena);
  objective->maps = pc_dense((draws + 1) * dimension, x->columns, pc_arena_take(arena, map_rows * features));
  objective->noise = pc_arena_take(arena, (double)draws * parameters);
  objective->gradient = pc_dense(dimension, x->columns, pc_arena_take(arena, parameters));
  objective->residuals = pc_arena_take(arena, map_rows * fmin((double)x->rows, PC_BLOCK_ROWS));
  objective->norm_sums = pc_arena_take(arena, (double)draws);
  objective->square_sums = pc_arena_take(arena, (double)draws);
  objective->work = pc_arena_take(arena, 2 * parameters);
  objective->row_weights = pc_arena_take(arena, objective->method->draw ? 0 : (double)x->rows);
}

void pc_objective_start(pc_objective *objective, const double *w) {
  memcpy(objective->maps.values, w, pc_stored(&objective->gradient) * sizeof *w);
  if (objective->method->draw)
    objective->method->draw(objective);
  objective->total = 0;
  pc_design_start(&objective->design, &objective->maps, &objective->gradient);
}

double pc_objective_finish(pc_objective *objective) {
  const pc_vector_kernels *vector = pc_vector();
  const double *w = objective->maps.values;
  size_t parameters = pc_stored(&objective->gradient);
  pc_design_finish(&objective->design, &objective->gradient);
  double value = objective->method->finish(objective);
  if (objective->lambda == 0)
    return value;
  vector->add_scaled(objective->gradient.values, w, 2 * objective->lambda, parameters);
  return value + objective->lambda * vector->dot(w, w, parameters);
}

/* Replaces each row's ‖r‖² by its term of the objective, and writes that term's gradient over r. */
typedef void (*row_terms)(const pc_objective *objective, const double *squared_norms, size_t rows,
                          double *terms, double *weights);

static void add_rows(pc_objective *objective, size_t block, row_terms compute) {
  const pc_design *design = &objective->design;
  size_t first = block * PC_BLOCK_ROWS, rows = pc_design_block_rows(design, block);
  pc_matrix residuals = pc_dense(design->dimension, rows, objective->residuals);
  double terms[PC_BLOCK_ROWS], *weights = objective->row_weights + first;
  pc_design_project(design, block, &objective->maps, residuals.values);
  pc_column_squares(&residuals, terms);
  compute(objective, design->squared_norms + first, rows, terms, weights);
  objective->total += pc_sum(terms, rows);
  pc_scale_columns(&residuals, weights);
  pc_design_accumulate(design, block, residuals.values, &objective->gradient);
}

/* Equation 34: √(β + ‖r‖²), with β = std² · d · ‖x‖². */
static void relaxed_terms(const pc_objective *objective, const double *squared_norms, size_t rows,
                          double *terms, double *weights) {
  const pc_vector_kernels *vector = pc_vector();
  vector->add_scaled(terms, squared_norms,
                     objective->std * objective->std * (double)objective->design.dimension, rows);
  vector->sqrt(terms, rows);
  for (size_t i = 0; i < rows; i++)
    weights[i] = terms[i] > 0 ? 1 / terms[i] : 0;
}

static void exact_terms(const pc_objective *objective, const double *squared_norms, size_t rows,
                        double *terms, double *weights) {
  double variance = objective->std * objective->std;
  for (size_t i = 0; i < rows; i++) {
    pc_radial term = pc_expected_norm(terms[i], variance * squared_norms[i], objective->design.dimension);
    terms[i] = term.value;
    weights[i] = term.weight;
  }
}

static void add_relaxed_block(pc_objective *objective, size_t block) {
  add_rows(objective, block, relaxed_terms);
}

static void add_exact_block(pc_objective *objective, size_t block) {
  add_rows(objective, block, exact_terms);
}

static double take_means(pc_objective *objective) {
  double share = 1 / (double)objective->design.x.rows;
  pc_scale(objective->gradient.values, share, pc_stored(&objective->gradient));
  return objective->total * share;
}

const pc_objective_method PC_RELAXED = {"relaxed", NULL, add_relaxed_block, take_means};
const pc_objective_method PC_EXACT = {"exact", NULL, add_exact_block, take_means};
