/*
 * Grows one boosted tree, best leaf first. The two halves of the work take turns:
 *   pc_grower_add     adds the rows in hand to the sums that the tree wants next
 *   pc_grower_split   reads those sums, and grows the tree
 * Between them the caller may add more blocks, and add up the sums of several processes. Growers that start
 * from equal generators and read equal sums grow equal trees.
 */
#ifndef PACILE_CORE_TREES_GROWER_H
#define PACILE_CORE_TREES_GROWER_H

#include "core/link.h"
#include "core/parallel.h"
#include "core/rng.h"
#include "core/trees/split.h"

typedef struct {
  size_t rows;    /* the most in a block */
  size_t outputs; /* the columns of the targets */
  bool together;  /* each leaf has a value for all outputs, and not for one */
  bool compact;   /* leaves are rounded coarsely, which later trees make up for */
  pc_link link;
  size_t leaves;
  size_t batch;  /* the most leaves split in one turn. Above 1 it saves passes, but the best is not always
                    first */
  size_t shards; /* rows are cut into this many, for as many threads */
  double rate, feature_share;
  pc_split_limits limits;
} pc_growth;

/* Rows in hand. targets and means, which are the estimates so far, have a column for each output. */
typedef struct {
  const pc_block *block;
  const double *means, *targets;
  pc_fold fold;
} pc_training_block;

typedef struct {
  pc_split split;
  uint32_t child;     /* the left one, with the right after it; 0 in a leaf */
  uint32_t histogram; /* in a leaf, its number among the leaves */
  double total[PC_WIDE];
} pc_growing_node;

typedef enum { PC_WANTS_HISTOGRAMS, PC_WANTS_LEAF_SUMS, PC_GROWN } pc_stage;

typedef struct {
  const pc_binning *binning;
  pc_growth growth;
  size_t width, sums_stride;

  /* The tree */
  pc_stage stage;
  size_t output; /* the first that it predicts */
  pc_choice choice;
  double *gains; /* of each feature's splits, in this tree and, fading, in those before it */
  float *sketch; /* a cell for each output: its part in each residual of a wide cell */
  pc_growing_node *nodes;
  uint32_t *parents; /* in the order of their splits */
  size_t split_count, summed_splits;
  double *histograms, *sums;
  float *values;

  /* The rows */
  pc_training_block training;
  bool has_cells;
  size_t routed_splits;
  float *cells;
  pc_order order;
  pc_span *spans;      /* by shard, node and role */
  double *held_errors; /* by shard */
  pc_backoff backoff;
} pc_grower;

/* Set the binning and the growth first. */
void pc_grower_lay_out(pc_grower *grower, pc_arena *arena);

void pc_grower_begin(pc_grower *grower, size_t output, pc_rng *rng);
/* It only notes the training block, which must stay in place. */
void pc_grower_take(pc_grower *grower, pc_training_block training);
void pc_grower_add(pc_grower *grower);
/* How many of the sums are wanted in this turn. */
size_t pc_grower_sum_count(const pc_grower *grower);
void pc_grower_split(pc_grower *grower);
/* Grows each tree to its end from the rows in hand, side by side. */
void pc_grow_all(pc_grower *const *growers, size_t count);

/* Adds the grown tree to the scores of the rows in hand, held or not. */
void pc_grower_score(pc_grower *grower, double *scores);
/* The squared error of the training block's means on its held-out rows, in the tree's outputs, once rows were
 * added. */
double pc_grower_held_error(const pc_grower *grower);

/* The most bytes that the grown tree takes. */
size_t pc_grower_tree_size(const pc_grower *grower);
uint8_t *pc_grower_write(pc_grower *grower, uint8_t *out);

static inline size_t pc_leaf_outputs(const pc_grower *grower) {
  return grower->growth.together ? grower->growth.outputs : 1;
}

/* Of a split's children, only the lighter is summed. The other is what it leaves of the parent. */
static inline uint32_t pc_lighter_child(const pc_grower *grower, const pc_growing_node *parent) {
  return parent->child + (2 * parent->split.left[grower->width - 1] > parent->total[grower->width - 1]);
}

#endif
