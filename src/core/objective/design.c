#include "core/objective/design.h"

#include <math.h>
#include <string.h>

#include "core/product.h"
#include "core/vector.h"

double *pc_arena_take(pc_arena *arena, double count) {
  double *piece = arena->buffer ? arena->buffer + (size_t)arena->used : NULL;
  arena->used += 8 * ceil(count / 8); /* whole cache lines */
  return piece;
}

pc_design pc_design_lay_out(const pc_matrix *x, size_t dimension, double map_rows, pc_arena *arena) {
  double rows = (double)x->rows, features = (double)x->columns;
  pc_design design = {.x = *x, .dimension = dimension};
  design.targets = pc_arena_take(arena, rows * (double)dimension);
  design.squared_norms = pc_arena_take(arena, rows);
  if (pc_is_sparse(x)) {
    design.maps_transposed = pc_arena_take(arena, features * map_rows);
    design.block_transposed = pc_arena_take(arena, fmin(rows, PC_BLOCK_ROWS) * map_rows);
    design.gradient_transposed = pc_arena_take(arena, features * (double)dimension);
  } else {
    design.x_transposed = pc_arena_take(arena, rows * features);
  }
  return design;
}

size_t pc_design_blocks(const pc_design *design) {
  return (design->x.rows + PC_BLOCK_ROWS - 1) / PC_BLOCK_ROWS;
}

size_t pc_design_block_rows(const pc_design *design, size_t block) {
  return pc_min_size(PC_BLOCK_ROWS, design->x.rows - block * PC_BLOCK_ROWS);
}

static pc_matrix rows_of(const pc_design *design, const pc_matrix *whole, size_t block) {
  return pc_row_range(whole, block * PC_BLOCK_ROWS, pc_design_block_rows(design, block));
}

static pc_matrix transposed_block(const pc_design *design, double *blocks, size_t width, size_t block) {
  return pc_dense(width, pc_design_block_rows(design, block), blocks + block * PC_BLOCK_ROWS * width);
}

pc_matrix pc_design_targets(const pc_design *design, size_t block) {
  return transposed_block(design, design->targets, design->dimension, block);
}

static pc_matrix transpose_into(const pc_matrix *x, double *buffer) {
  pc_matrix out = pc_dense(x->columns, x->rows, buffer);
  pc_transpose(x, &out);
  return out;
}

void pc_design_fill_block(pc_design *design, const pc_matrix *targets, size_t block) {
  size_t first = block * PC_BLOCK_ROWS;
  pc_matrix x = rows_of(design, &design->x, block), block_targets = rows_of(design, targets, block);
  pc_row_squared_norms(&x, design->squared_norms + first);
  transpose_into(&block_targets, design->targets + first * design->dimension);
  if (!pc_is_sparse(&x))
    transpose_into(&x, design->x_transposed + first * x.columns);
}

void pc_design_start(const pc_design *design, const pc_matrix *maps, pc_matrix *gradient) {
  bool sparse = pc_is_sparse(&design->x);
  if (sparse)
    transpose_into(maps, design->maps_transposed);
  memset(sparse ? design->gradient_transposed : gradient->values, 0, pc_stored(gradient) * sizeof(double));
}

void pc_design_project(const pc_design *design, size_t block, const pc_matrix *maps, double *out) {
  pc_matrix x = rows_of(design, &design->x, block);
  if (pc_is_sparse(&x)) {
    pc_matrix right = pc_dense(x.columns, maps->rows, design->maps_transposed);
    pc_matrix product = pc_dense(x.rows, maps->rows, design->block_transposed);
    pc_multiply(&x, &right, PC_PLAIN, &product);
    transpose_into(&product, out);
  } else {
    pc_matrix right = transposed_block(design, design->x_transposed, x.columns, block);
    pc_matrix product = pc_dense(maps->rows, x.rows, out);
    pc_multiply(maps, &right, PC_PLAIN, &product);
  }
  pc_matrix targets = pc_design_targets(design, block);
  pc_vector()->add_scaled(out, targets.values, -1, pc_stored(&targets));
}

bool pc_design_is_thin(const pc_design *design, size_t map_rows) {
  return !pc_is_sparse(&design->x) &&
         !pc_suits_blas(map_rows, design->x.columns, pc_design_block_rows(design, 0));
}

void pc_design_project_thin(const pc_design *design, size_t block, const pc_matrix *maps, double *out) {
  pc_matrix right = transposed_block(design, design->x_transposed, maps->columns, block);
  pc_matrix product = pc_dense(maps->rows, right.columns, out);
  pc_vector()->multiply((pc_strided){maps->values, maps->columns, 1},
                        (pc_strided){right.values, right.columns, 1}, maps->columns, false, &product);
}

void pc_design_accumulate(const pc_design *design, size_t block, double *slopes, pc_matrix *gradient) {
  pc_matrix x = rows_of(design, &design->x, block), left = pc_dense(design->dimension, x.rows, slopes);
  if (pc_is_sparse(&x)) {
    pc_matrix right = transpose_into(&left, design->block_transposed);
    pc_matrix sum = pc_dense(x.columns, design->dimension, design->gradient_transposed);
    pc_multiply(&x, &right, PC_TRANSPOSE_A | PC_ACCUMULATE, &sum);
  } else {
    pc_multiply(&left, &x, PC_ACCUMULATE, gradient);
  }
}

void pc_design_finish(const pc_design *design, pc_matrix *gradient) {
  if (!pc_is_sparse(&design->x))
    return;
  pc_matrix sum = pc_dense(gradient->columns, gradient->rows, design->gradient_transposed);
  pc_transpose(&sum, gradient);
}
