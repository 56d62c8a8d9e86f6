/*
 * Minimises −Σ ln P(tags | tokens), the loss of a conditional random field, by AdaGrad on one sequence at a
 * time. Each step leaves out a random share of each token's features, which keeps any one from being relied
 * on and takes the place of a penalty.
 */
#ifndef PACILE_CORE_CHAIN_TRAIN_H
#define PACILE_CORE_CHAIN_TRAIN_H

#include "core/chain/lattice.h"
#include "core/chain/weights.h"
#include "core/rng.h"

/* How often a feature appears, and with which tags: bit b stands for each tag that is b modulo 64. */
typedef struct {
  uint64_t tags, count;
} pc_tally;

void pc_tally_example(const pc_example *example, pc_tally *tallies);

/* A common feature gets a weight for every tag, and a rare one only for the tags that it was seen with. */
pc_cell_count pc_count_cells(const pc_tally *tallies, size_t features, size_t tags);
void pc_lay_out_cells(const pc_tally *tallies, pc_cell_count count, const pc_weights *weights);

/* The transitions, then the weights of the numbers. Every token moves them all, so they move in batches. */
typedef struct {
  double *slopes, *squares; /* (tags + number_count) × stride */
  double *taken;            /* how often each transition was the true one: tags × stride */
  size_t tokens;            /* since they last moved */
} pc_shared_weights;

typedef struct {
  pc_weights weights;
  pc_graph graph;
  float *squares; /* each cell's sum of squared slopes */
  pc_shared_weights shared;
} pc_trainer;

typedef struct {
  double rate, dropout;
  double negligible; /* a probability or a slope that is too small to count */
  double k[8];
} pc_step;

size_t pc_learning_bytes(const pc_trainer *trainer, const pc_example *example);
void pc_learn(pc_trainer *trainer, const pc_example *example, pc_step step, pc_rng *rng, void *room);

#endif
