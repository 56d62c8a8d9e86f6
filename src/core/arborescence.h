/*
 * The tree with the most gain and one root, projective or not, by the method of Chu, Liu and Edmonds in O(n²)
 * time. runtime/parser/tree.lua makes the same choices in an export.
 */
#ifndef PACILE_CORE_ARBORESCENCE_H
#define PACILE_CORE_ARBORESCENCE_H

#include "core/matrix.h"

/* Node 0 is the root, and node w is word w. Later nodes are cycles that were contracted. */
typedef struct {
  const double *gains; /* from the root and from each word */
  uint32_t *entries;   /* for a cycle, the word that each source would enter it by */
  uint32_t source, within, place;
  uint32_t top; /* of a word: the outermost cycle that it is in, or itself */
  bool is_rooted, is_replaced;
} pc_tree_node;

/* With n words and the root: 2n nodes, n² gains, n² entries, and a path of n. */
typedef struct {
  pc_tree_node *nodes;
  double *gains;
  uint32_t *entries, *path;
} pc_tree_work;

/* `gains` has a row for each word, with values from 0 to 1: the root's, and then each word's as its head. */
void pc_best_tree(const pc_matrix *gains, pc_tree_work work, uint32_t *heads);

#endif
