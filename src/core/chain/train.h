/*
 * Minimises Σ ln Σ_z exp(score(z) + margin · errors(z) − score(y)) by AdaGrad, on one sequence at a time. At
 * a margin of 0 that is −Σ ln P(y | tokens), the loss of a conditional random field. A margin makes the true
 * tags y win by that much for each error of another path z: the softmax-margin loss.
 */
#ifndef PACILE_CORE_CHAIN_TRAIN_H
#define PACILE_CORE_CHAIN_TRAIN_H

#include "core/chain/lattice.h"
#include "core/chain/weights.h"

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
  double *gradients, *squares; /* (tags + number_count) × stride */
  double *taken;               /* how often each transition was the true one: tags × stride */
  size_t tokens;               /* since they last moved */
} pc_shared_weights;

typedef struct {
  double margin;
  double dropout;         /* the share of the features beyond a token's own word that each step leaves out */
  double initial_squares; /* what each weight's sum of squared gradients starts from */
  double negligible;      /* a probability that is too small to count */
  double least_gradient;  /* a gradient that is too small to follow */
} pc_learning;

typedef struct {
  pc_learning settings;
  pc_weights weights;
  pc_graph graph;
  float *squares; /* each cell's sum of squared gradients */
  pc_shared_weights shared;
  uint64_t draws; /* the state of the generator for dropout */
} pc_trainer;

size_t pc_learning_bytes(const pc_trainer *trainer, const pc_example *example);
void pc_learn(pc_trainer *trainer, const pc_example *example, double rate, void *buffer);

#endif
