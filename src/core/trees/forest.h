/*
 * Grows extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) four at a time. Each holds out another
 * quarter of the rows until it has scored them, so the four give every row one out-of-bag score. Then it
 * grows on with all the rows. A node draws one split for each of a few features, and keeps the one that
 * leaves the least squared error.
 */
#ifndef PACILE_CORE_TREES_FOREST_H
#define PACILE_CORE_TREES_FOREST_H

#include "core/rng.h"
#include "core/trees/block.h"

enum { PC_FOREST_BATCH = 4, PC_SKETCH_SIZE = 8 };

/* Its places in the order: the rows that it learns from, and then those that it holds out. */
typedef struct {
  uint32_t first, first_held, end;
} pc_open_node;

typedef struct {
  pc_rng rng;
  pc_order order;
  pc_open_node *waiting; /* the nodes yet to grow, last first */
  size_t waiting_count;
  uint32_t *features; /* the dense ones, shuffled as they are drawn */
  uint8_t *codes;
  double *sums; /* zeros between uses */
  float *values;
  size_t visits;              /* of cells, in the last turn */
  uint8_t *bytes, *bytes_end; /* what the last turn wrote of the tree */
} pc_forest_tree;

typedef struct {
  const pc_block *block;
  const pc_matrix *targets;
  size_t tries, least_rows;
  bool compact; /* leaves are rounded */
  float *cells; /* each row's targets, or a random projection of them */
  float *sketch;
  pc_forest_tree trees[PC_FOREST_BATCH];
} pc_forest;

/* Set the block, the targets, the tries and the least rows first. */
void pc_forest_lay_out(pc_forest *forest, pc_arena *arena);
/* Starts new trees. A row's draw, from [0, 1), says which of them holds it out. */
void pc_forest_begin(pc_forest *forest, const double *draws, pc_rng *rng);
/* Grows for a short while, and adds to the dense scores of held-out rows, unless those are NULL. Returns
 * whether the trees are done.
 */
bool pc_forest_grow(pc_forest *forest, double *scores);

#endif
