/*
 * The rows of a regression problem, cut into blocks that stay in the cache from the product that gives their
 * residuals to the one that gives their gradient. Whatever belongs to a block has one column for each of its
 * rows, so that loops run along the long side.
 */
#ifndef PACILE_CORE_OBJECTIVE_DESIGN_H
#define PACILE_CORE_OBJECTIVE_DESIGN_H

#include "core/matrix.h"

/* A multiple of the width of every vector kernel. */
enum { PC_BLOCK_ROWS = 192 };

typedef struct {
  pc_matrix x;
  size_t dimension;
  double *targets;       /* the transpose of each block in turn */
  double *x_transposed;  /* likewise, for a dense x */
  double *squared_norms; /* of the rows of x */
  /* Sparse products are fast only in the other orientation, which these hold. */
  double *maps_transposed, *block_transposed, *gradient_transposed;
} pc_design;

/* Hands out consecutive pieces of one buffer. Without a buffer it only counts them. */
typedef struct {
  double *buffer;
  double used; /* a double, so that a size too large for memory can still be stated */
} pc_arena;

double *pc_arena_take(pc_arena *arena, double count);

/* Takes room for a design that multiplies up to `map_rows` rows of weights at once. */
pc_design pc_design_lay_out(const pc_matrix *x, size_t dimension, double map_rows, pc_arena *arena);

size_t pc_design_blocks(const pc_design *design);
size_t pc_design_block_rows(const pc_design *design, size_t block);
/* Every block is filled once, before any other use. */
void pc_design_fill_block(pc_design *design, const pc_matrix *targets, size_t block);

/* A pass starts, visits blocks and finishes with the same `maps` and `gradient`, which are dense. */
void pc_design_start(const pc_design *design, const pc_matrix *maps, pc_matrix *gradient);
/* The transposed targets of a block. */
pc_matrix pc_design_targets(const pc_design *design, size_t block);
/* out = maps · xᵀ over the block, less the targets in its first `dimension` rows. */
void pc_design_project(const pc_design *design, size_t block, const pc_matrix *maps, double *out);
/* Whether this many rows of weights are best projected by pc_design_project_thin. */
bool pc_design_is_thin(const pc_design *design, size_t map_rows);
/* out = maps · xᵀ over the block, for any maps. It calls no BLAS, so a pc_task may use it. */
void pc_design_project_thin(const pc_design *design, size_t block, const pc_matrix *maps, double *out);
/* gradient += slopes · x over the block. */
void pc_design_accumulate(const pc_design *design, size_t block, double *slopes, pc_matrix *gradient);
void pc_design_finish(const pc_design *design, pc_matrix *gradient);

#endif
